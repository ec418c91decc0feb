// Deletes a branch. Its revisions stay.
MATCH (ref:KgRef:Branch {taxonomy: $taxonomy, name: $name})
DELETE ref
