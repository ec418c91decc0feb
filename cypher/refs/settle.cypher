// Marks a branch's head as readable. Neo4j applies a transaction piece by piece, indexes last, and frees its locks
// afterwards; so whoever gets the branch's lock knows that the last commit is all there.
MATCH (ref:KgRef {taxonomy: $taxonomy, name: $name})
SET ref.lock = true
REMOVE ref.lock
WITH ref
SET ref.settled = ref.head
WITH ref
MATCH (r:KgRevision {taxonomy: $taxonomy, id: ref.head})
USING INDEX r:KgRevision(taxonomy, id)
RETURN ref {.head, .settled, .line, tag: ref:Tag} AS ref, properties(r) AS revision
