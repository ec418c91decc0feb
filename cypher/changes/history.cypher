// The changes to the concept $id and to the edges to its parents, grouped by revision, oldest first.
MATCH (c:KgChange {taxonomy: $taxonomy, id: $id})
USING INDEX c:KgChange(taxonomy, id)
WHERE c.seq <= $tips[c.line]
RETURN c.seq AS seq, c.line AS line, collect(coalesce(c.state, [c.kind, c.id, coalesce(c.parent, '')])) AS states
ORDER BY seq
