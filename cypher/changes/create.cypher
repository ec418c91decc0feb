// Appends to the log. A row is [kind, id, parent, name, folded name, state]; a removal has no state.
UNWIND $rows AS row
CREATE (:Change:KgChange {
  taxonomy: $taxonomy, revision: $revision, line: $line, seq: $seq,
  kind: row[0], id: row[1], parent: row[2], name: row[3], folded: row[4], state: row[5],
  current: CASE WHEN row[5] IS NOT NULL OR $hides_older THEN $line END
})
