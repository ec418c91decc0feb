// Deletes up to $limit live concepts of a taxonomy that is being deleted, with their IS_A edges.
MATCH (:KgTaxonomy {name: $taxonomy, deleting: $mark})
MATCH (c:KgConcept)
USING INDEX c:KgConcept(taxonomy, id)
WHERE c.taxonomy = $taxonomy AND c.id IS NOT NULL
WITH c LIMIT $limit
WITH collect(c) AS concepts
CALL (concepts) {
  UNWIND concepts AS c
  MATCH (c)-[edge:IS_A]-(other:KgConcept)
  WHERE other.taxonomy = $taxonomy
  WITH DISTINCT edge
  DELETE edge
}
FOREACH (c IN concepts | DELETE c)
RETURN size(concepts) AS deleted
