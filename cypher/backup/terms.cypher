// The terms of a taxonomy's runs.
MATCH (run:KgRun {taxonomy: $name})
MATCH (term:KgTerm {run: run.id})
WHERE term.id IS NOT NULL
RETURN properties(term) AS row
