// The mark and the lines of a taxonomy that is being deleted. The mark keeps a slow sweep off a successor of that name.
MATCH (t:KgTaxonomy {name: $taxonomy})
WHERE t.deleting IS NOT NULL
RETURN t.deleting AS mark,
       COLLECT { MATCH (r:KgRevision) WHERE r.taxonomy = $taxonomy AND r.id IS NOT NULL RETURN DISTINCT r.line } AS lines
