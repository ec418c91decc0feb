// Creates a branch or tag at the revision $head, or returns false where the name is taken.
MATCH (t:KgTaxonomy {name: $taxonomy})
SET t.lock = true
REMOVE t.lock
WITH t
WHERE t.deleting IS NULL AND EXISTS { (:KgRevision {taxonomy: $taxonomy, id: $head}) }
MERGE (ref:KgRef {taxonomy: $taxonomy, name: $name})
ON CREATE SET ref.head = $head, ref.fresh = true
WITH ref, ref.fresh IS NOT NULL AS created
REMOVE ref.fresh
FOREACH (_ IN CASE WHEN created AND $tag THEN [1] ELSE [] END | SET ref:Tag)
FOREACH (_ IN CASE WHEN created AND NOT $tag THEN [1] ELSE [] END | SET ref:Branch)
RETURN created
