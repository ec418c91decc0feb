// Deletes up to $limit revisions of a taxonomy that is being deleted.
MATCH (:KgTaxonomy {name: $taxonomy, deleting: $mark})
MATCH (r:KgRevision)
WHERE r.taxonomy = $taxonomy AND r.id IS NOT NULL
WITH r LIMIT $limit
DELETE r
RETURN count(*) AS deleted
