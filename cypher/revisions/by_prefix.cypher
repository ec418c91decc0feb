// The revisions of $taxonomy whose id starts with $prefix.
MATCH (r:KgRevision)
USING INDEX r:KgRevision(taxonomy, id)
WHERE r.taxonomy = $taxonomy AND r.id STARTS WITH $prefix
RETURN properties(r) AS revision
LIMIT 5
