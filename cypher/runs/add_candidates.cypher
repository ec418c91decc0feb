// Writes candidate edges of one layer. A term that became a root gets the layer as `root_at` instead.
UNWIND $candidates AS row
MERGE (child:KgTerm {run: $run, id: row.child})
  ON CREATE SET child:Term, child.name = row.child_name
FOREACH (_ IN CASE WHEN row.child = row.parent THEN [1] ELSE [] END |
  SET child.root_at = row.layer, child.root_score = row.score)
WITH row, child
WHERE row.child <> row.parent
MERGE (parent:KgTerm {run: $run, id: row.parent})
  ON CREATE SET parent:Term, parent.name = row.parent_name
MERGE (child)-[candidate:CANDIDATE {layer: row.layer}]->(parent)
SET candidate += row {.source, .status, .score, .mlm_score, .mlm_rank, .quotes, run: $run}
