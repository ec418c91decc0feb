// The runs of a taxonomy.
MATCH (run:KgRun {taxonomy: $name})
RETURN properties(run) AS row
