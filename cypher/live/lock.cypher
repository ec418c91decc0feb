// Locks main in each taxonomy (or in those in $names), which waits for commits under way, and then reads the heads.
MATCH (t:KgTaxonomy)
WHERE $names IS NULL OR t.name IN $names
MATCH (ref:KgRef {taxonomy: t.name, name: 'main'})
USING INDEX ref:KgRef(taxonomy, name)
WITH t, ref ORDER BY t.name
SET ref.lock = true
WITH t, ref
RETURN t.name AS taxonomy, CASE WHEN t.busy IS NULL THEN ref.head END AS head
