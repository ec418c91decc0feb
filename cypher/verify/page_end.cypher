// The last id of the page that follows the id $after: it holds about $size changes or $size live concepts at most.
CALL () {
  MATCH (c:KgChange)
  USING INDEX c:KgChange(taxonomy, id)
  WHERE c.taxonomy = $taxonomy AND c.id > $after
  WITH c ORDER BY c.taxonomy, c.id LIMIT $size
  RETURN max(c.id) AS last
  UNION ALL
  MATCH (c:KgConcept)
  USING INDEX c:KgConcept(taxonomy, id)
  WHERE c.taxonomy = $taxonomy AND c.id > $after
  WITH c ORDER BY c.taxonomy, c.id LIMIT $size
  RETURN max(c.id) AS last
}
RETURN min(last) AS last
