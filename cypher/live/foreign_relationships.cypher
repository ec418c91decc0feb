// Relationships that are not kgstore's on the concepts $ids.
UNWIND $ids AS id
MATCH (c:KgConcept {taxonomy: $taxonomy, id: id})-[r]-(other)
USING INDEX c:KgConcept(taxonomy, id)
WHERE NOT (r:IS_A AND other:KgConcept AND other.taxonomy = $taxonomy)
RETURN DISTINCT c.name AS name, type(r) AS type
LIMIT 10
