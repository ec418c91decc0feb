// Where each merge of $taxonomy stands, and the history of what it merged.
MATCH (r:KgRevision {taxonomy: $taxonomy, merge: true})
USING INDEX r:KgRevision(taxonomy, merge)
RETURN r.line AS line, r.seq AS seq, r.merged_lines AS lines, r.merged_tips AS tips
