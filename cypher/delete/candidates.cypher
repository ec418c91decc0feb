// Deletes up to $limit candidate edges of a taxonomy that is being deleted.
MATCH (t:KgTaxonomy {name: $taxonomy, deleting: $mark})
UNWIND t.deleted_runs AS run
MATCH (term:KgTerm)-[candidate:CANDIDATE]->()
WHERE term.run = run AND term.id IS NOT NULL
WITH candidate LIMIT $limit * 10
DELETE candidate
RETURN count(*) AS deleted
