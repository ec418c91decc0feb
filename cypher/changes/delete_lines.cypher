// Deletes up to $limit changes of the given lines.
UNWIND $lines AS line
MATCH (c:KgChange)
USING INDEX c:KgChange(line, seq)
WHERE c.line = line AND c.seq >= 0
WITH c LIMIT $limit
DELETE c
RETURN count(*) AS deleted
