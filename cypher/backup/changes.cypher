// The changes on $line up to $tip.
MATCH (c:KgChange)
USING INDEX c:KgChange(line, seq)
WHERE c.line = $line AND c.seq <= $tip
RETURN c {.revision, .seq, .kind, .id, .parent, .name, .folded, .state, .current} AS row
