// The candidates of a run, of the term $id or, when that is null, of all. A root is given as its own parent.
CALL () {
  MATCH (child:KgTerm {run: $run, id: $id})
  RETURN child
  UNION ALL
  WITH $id AS id WHERE id IS NULL
  MATCH (child:KgTerm {run: $run}) WHERE child.id IS NOT NULL
  RETURN child
}
CALL (child) {
  MATCH (child)-[candidate:CANDIDATE]->(parent:KgTerm)
  RETURN parent, properties(candidate) AS facts
  UNION ALL
  WITH child AS parent WHERE parent.root_at IS NOT NULL
  RETURN parent, {layer: parent.root_at, score: parent.root_score, source: 'local', status: 'accepted'} AS facts
}
RETURN facts {.*, child: child.id, child_name: child.name, parent: parent.id, parent_name: parent.name} AS candidate
