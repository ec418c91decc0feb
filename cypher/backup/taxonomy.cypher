// A taxonomy with its branches, tags and revisions, read under their locks so that they agree.
MATCH (t:KgTaxonomy {name: $taxonomy})
WHERE t.deleting IS NULL
MATCH (ref:KgRef)
WHERE ref.taxonomy = $taxonomy AND ref.name IS NOT NULL
SET ref.lock = true
REMOVE ref.lock
WITH t, collect(ref) AS refs
SET t.lock = true
REMOVE t.lock
WITH t, refs
RETURN t {.read_only, .copy_of} AS properties,
       [ref IN refs | ref {.name, .head, tag: ref:Tag}] AS refs,
       COLLECT {
         MATCH (r:KgRevision) WHERE r.taxonomy = $taxonomy AND r.id IS NOT NULL RETURN properties(r)
       } AS revisions
