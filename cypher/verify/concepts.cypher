// The live concepts with ids past $after up to $last. A row is [properties, has the public label, edges to parents].
MATCH (c:KgConcept)
USING INDEX c:KgConcept(taxonomy, id)
WHERE c.taxonomy = $taxonomy AND $after < c.id <= $last
RETURN collect([
  properties(c),
  c:Concept,
  [(c)-[edge:IS_A]->(parent:KgConcept) WHERE parent.taxonomy = $taxonomy | [parent.id, properties(edge)]]
]) AS rows
