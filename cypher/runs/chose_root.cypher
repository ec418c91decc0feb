// The latest finished run that made a term a root.
MATCH (run:KgRun {taxonomy: $taxonomy, status: 'finished'})
MATCH (term:KgTerm {run: run.id, id: $id}) WHERE term.root_at IS NOT NULL
RETURN run.id AS id
ORDER BY run.started DESC
LIMIT 1
