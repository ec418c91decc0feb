// Deletes up to $limit terms of the runs of a taxonomy that is being deleted.
MATCH (t:KgTaxonomy {name: $taxonomy, deleting: $mark})
UNWIND t.deleted_runs AS run
MATCH (term:KgTerm)
WHERE term.run = run AND term.id IS NOT NULL
WITH term LIMIT $limit
DELETE term
RETURN count(*) AS deleted
