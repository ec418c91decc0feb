// Deletes what is left of a taxonomy: its runs and itself.
MATCH (t:KgTaxonomy {name: $taxonomy, deleting: $mark})
OPTIONAL MATCH (run:KgRun)
WHERE run.id IN t.deleted_runs
DELETE run, t
