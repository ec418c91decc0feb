// Ends a staging.
MATCH (s:KgStaging {id: $id})
DELETE s
