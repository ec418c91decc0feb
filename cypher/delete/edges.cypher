// Deletes up to $limit live edges of a taxonomy that is being deleted.
MATCH (:KgTaxonomy {name: $taxonomy, deleting: $mark})
MATCH (:Concept:KgConcept {taxonomy: $taxonomy})-[edge:IS_A]->(parent:KgConcept)
WHERE parent.taxonomy = $taxonomy
WITH edge LIMIT $limit * 10
DELETE edge
RETURN count(*) AS deleted
