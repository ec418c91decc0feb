// The state of $line up to $tip without reading replaced changes, in pages.
// Marks only ever come off, so finding all $count proves that nothing has replaced any of them since; else no rows.
MATCH (c:KgChange {current: $line})
USING INDEX c:KgChange(current)
WHERE c.seq <= $tip
WITH collect(coalesce(c.state, [c.kind, c.id, coalesce(c.parent, '')])) AS states
WHERE size(states) = $count
UNWIND range(0, $count, 10000) AS start
RETURN states[start..start + 10000] AS states
