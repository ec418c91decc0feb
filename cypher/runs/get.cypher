// A run's settings, usage and status.
MATCH (run:KgRun {id: $id})
RETURN properties(run) AS run
