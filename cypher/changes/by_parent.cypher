// The changes to the edges from the children of $ids, oldest first; $tips says which are visible.
UNWIND $ids AS id
MATCH (c:KgChange {taxonomy: $taxonomy, parent: id})
USING INDEX c:KgChange(taxonomy, parent)
WHERE c.seq <= $tips[c.line] AND c.kind = 'edge'
WITH c ORDER BY c.seq
RETURN collect(coalesce(c.state, [c.kind, c.id, c.parent])) AS states
