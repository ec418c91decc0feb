// Deletes up to $limit live concepts of a taxonomy that is being deleted.
MATCH (:KgTaxonomy {name: $taxonomy, deleting: $mark})
MATCH (c:Concept:KgConcept {taxonomy: $taxonomy})
WITH c LIMIT $limit
DELETE c
RETURN count(*) AS deleted
