// The ids that changed in the given ranges, each [line, after, up to].
UNWIND $ranges AS range
MATCH (c:KgChange)
USING INDEX c:KgChange(line, seq)
WHERE c.line = range[0] AND range[1] < c.seq <= range[2]
RETURN collect(DISTINCT c.id) AS ids
