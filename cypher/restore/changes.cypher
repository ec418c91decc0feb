// Writes backed-up changes to a new $line.
UNWIND $rows AS row
CREATE (c:Change:KgChange)
SET c = row {.*, taxonomy: $taxonomy, line: $line, current: CASE WHEN row.current IS NOT NULL THEN $line END}
