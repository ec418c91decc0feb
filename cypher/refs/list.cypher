// Every taxonomy (or just $taxonomy) with its branches and tags and their revisions.
MATCH (t:KgTaxonomy)
WHERE t.deleting IS NULL AND ($taxonomy IS NULL OR t.name = $taxonomy)
MATCH (ref:KgRef {taxonomy: t.name})
MATCH (r:KgRevision {taxonomy: t.name, id: ref.head})
USING INDEX r:KgRevision(taxonomy, id)
WITH t, ref, r ORDER BY ref.name
RETURN t.name AS name, t.read_only IS NOT NULL AS read_only,
       collect({name: ref.name, tag: ref:Tag, revision: properties(r)}) AS refs
ORDER BY name
