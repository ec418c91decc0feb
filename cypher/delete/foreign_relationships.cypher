// Relationships that are not kgstore's on any concept of $taxonomy.
MATCH (c:KgConcept)-[r]-(other)
USING INDEX c:KgConcept(taxonomy, id)
WHERE c.taxonomy = $taxonomy AND c.id IS NOT NULL AND NOT (r:IS_A AND other:KgConcept AND other.taxonomy = $taxonomy)
RETURN DISTINCT c.name AS name, type(r) AS type
LIMIT 10
