// Every change on $line up to $tip, oldest first, in pages.
MATCH (c:KgChange)
USING INDEX c:KgChange(line, seq)
WHERE c.line = $line AND c.seq <= $tip
WITH c ORDER BY c.seq
WITH collect(coalesce(c.state, [c.kind, c.id, coalesce(c.parent, '')])) AS states
UNWIND range(0, size(states), 10000) AS start
RETURN states[start..start + 10000] AS states
