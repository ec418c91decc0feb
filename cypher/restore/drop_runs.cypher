// Deletes up to $limit terms of the taxonomy's runs other than $kept, with their candidate edges; then those runs.
CALL () {
  MATCH (run:KgRun {taxonomy: $taxonomy}) WHERE NOT run.id IN $kept
  MATCH (node:KgTerm {run: run.id}) WHERE node.id IS NOT NULL
  RETURN node
  UNION ALL
  MATCH (node:KgRun {taxonomy: $taxonomy}) WHERE NOT node.id IN $kept
  RETURN node
}
WITH node LIMIT $limit
OPTIONAL MATCH (node)-[candidate:CANDIDATE]-(:KgTerm)
DELETE candidate, node
RETURN count(*) AS deleted
