// Nodes that clients take for concepts of $taxonomy and that kgstore cannot find by id: those that lack its label but
// hang in its hierarchy, and those that have its label but no id. `taken`: one of kgstore's concepts has that id.
MATCH (c:Concept {taxonomy: $taxonomy})
WHERE CASE
  WHEN c:KgConcept THEN NOT (c.id IS :: STRING NOT NULL AND c.id <> '')
  ELSE EXISTS { (c)-[:IS_A]-(other:KgConcept) WHERE other.taxonomy = $taxonomy }
END
RETURN elementId(c) AS element, toStringOrNull(c.id) AS id, toStringOrNull(c.name) AS name, c:KgConcept AS ours,
       EXISTS { MATCH (twin:KgConcept {taxonomy: $taxonomy, id: toStringOrNull(c.id)}) WHERE twin <> c } AS taken
LIMIT $limit
