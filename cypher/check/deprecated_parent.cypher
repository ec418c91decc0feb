// Concepts in use that are under a deprecated one.
MATCH (parent:Concept:KgConcept {taxonomy: $taxonomy})<-[:IS_A]-(child:KgConcept)
WHERE parent.deprecated AND child.deprecated IS NULL
RETURN [child.id, parent.id] AS ids, child.name AS child, parent.name AS parent
