// Locks main, which waits for commits under way, and then reads its head.
MATCH (ref:KgRef {taxonomy: $taxonomy, name: 'main'})
SET ref.lock = true
REMOVE ref.lock
WITH ref
MATCH (t:KgTaxonomy {name: $taxonomy})
MATCH (r:KgRevision {taxonomy: $taxonomy, id: ref.head})
USING INDEX r:KgRevision(taxonomy, id)
RETURN r.lines AS lines, r.tips AS tips, t.busy AS busy, t.batches AS batches
