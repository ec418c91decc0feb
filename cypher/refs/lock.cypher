// Takes a branch's write lock, and only then reads it. The lock of main also guards the live graph.
MATCH (ref:KgRef {taxonomy: $taxonomy, name: $name})
SET ref.lock = true
REMOVE ref.lock
WITH ref
MATCH (t:KgTaxonomy {name: $taxonomy})
RETURN ref.head AS head, ref.line AS line, t.busy AS busy, t.batches AS batches
