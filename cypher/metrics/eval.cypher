// Node, edge and ancestor precision, recall and F1 of $taxonomy against $gold.
// Each is a comparison of two sets of names, or of pairs of names, whatever their case. Nothing is its own ancestor.
UNWIND [[1, $taxonomy], [2, $gold]] AS side
MATCH (c:Concept:KgConcept {taxonomy: side[1]})
WHERE c.deprecated IS NULL OR EXISTS { (c)-[:IS_A]-(:KgConcept) }
WITH c.folded AS name, collect([side[0], c]) AS namesakes
// Name by name, so that the pairs are never all in memory.
CALL (namesakes) {
  UNWIND namesakes AS namesake
  WITH namesake[0] AS side, namesake[1] AS c
  CALL (c) {
    RETURN 'node' AS metric, '' AS above
    UNION ALL
    MATCH (c)-[:IS_A]->(parent:KgConcept)
    RETURN 'edge' AS metric, parent.folded AS above
    UNION ALL
    // Distinct end nodes and no path, so that diamonds and cycles are walked once.
    MATCH (c)-[:IS_A*]->(ancestor)
    WITH DISTINCT c, ancestor
    WHERE ancestor:KgConcept AND ancestor <> c
    RETURN 'ancestor' AS metric, ancestor.folded AS above
  }
  WITH metric, above, min(side) = 1 AS in_ours, max(side) = 2 AS in_gold
  RETURN metric, in_ours, in_gold
}
WITH metric, count(CASE WHEN in_ours THEN 1 END) AS ours, count(CASE WHEN in_gold THEN 1 END) AS gold,
     toFloat(count(CASE WHEN in_ours AND in_gold THEN 1 END)) AS both
RETURN metric,
       CASE ours WHEN 0 THEN 0.0 ELSE both / ours END AS precision,
       CASE gold WHEN 0 THEN 0.0 ELSE both / gold END AS recall,
       2 * both / (ours + gold) AS f1
