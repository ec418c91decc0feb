// The candidate edges of a taxonomy's runs.
MATCH (run:KgRun {taxonomy: $name})
MATCH (child:KgTerm {run: run.id})-[candidate:CANDIDATE]->(parent:KgTerm)
WHERE child.id IS NOT NULL
RETURN [run.id, child.id, parent.id, properties(candidate)] AS row
