// What the live graph of each taxonomy (or of those in $names) is to show, and whether it is still on its way there.
MATCH (t:KgTaxonomy)
WHERE $names IS NULL OR t.name IN $names
MATCH (ref:KgRef {taxonomy: t.name, name: 'main'})
USING INDEX ref:KgRef(taxonomy, name)
RETURN t.name AS taxonomy, ref.head AS head, ref.settled AS settled, t.busy AS busy, t.shown AS shown,
       t.batches AS batches, timestamp() - t.batch_time AS quiet_ms
