// The staging $id, and any that was begun more than a day ago.
MATCH (s:KgStaging)
WHERE s.id = $id OR s.started < datetime() - duration('P1D')
RETURN s.id AS id, s.lines AS lines
