// The size and shape of $taxonomy. A deprecated concept with no edges is no root or leaf.
CALL () {
  MATCH (c:Concept:KgConcept {taxonomy: $taxonomy})
  WITH c.deprecated IS NOT NULL AS deprecated,
       COUNT { (c)-[:IS_A]->(:KgConcept) } AS parents, COUNT { (c)<-[:IS_A]-(:KgConcept) } AS children
  WITH *, deprecated AND parents + children = 0 AS retired
  RETURN count(*) AS concepts, sum(parents) AS edges,
         count(CASE WHEN parents = 0 AND NOT retired THEN 1 END) AS roots,
         count(CASE WHEN children = 0 AND NOT retired THEN 1 END) AS leaves,
         count(CASE WHEN parents > 1 THEN 1 END) AS several_parents,
         count(CASE WHEN deprecated THEN 1 END) AS deprecated,
         coalesce(max(children), 0) AS max_children,
         coalesce(avg(CASE WHEN children > 0 THEN children END), 0.0) AS mean_children
}
CALL () {
  MATCH (root:Concept:KgConcept {taxonomy: $taxonomy})
  WHERE NOT (root)-[:IS_A]->(:KgConcept) AND (root.deprecated IS NULL OR EXISTS { (root)<-[:IS_A]-(:KgConcept) })
  // Asking only for the shortest length lets Neo4j search breadth first instead of walking every path.
  MATCH path = (root)<-[:IS_A*0..]-(c)
  WITH c, min(length(path)) AS depth
  WHERE c:KgConcept
  RETURN coalesce(max(depth), 0) AS max_depth, coalesce(avg(depth), 0.0) AS mean_depth
}
CALL () {
  MATCH (:Concept:KgConcept {taxonomy: $taxonomy})-[edge:IS_A]->(:KgConcept)
  RETURN count(edge.score) AS scored_edges, avg(edge.score) AS mean_score, count(edge.accepted) AS accepted_edges
}
RETURN *
