// Says that the live graph is on its way from the revision $shown (null: from nothing) to the head of main, and how
// many batches have arrived. Nulls throughout end that.
MATCH (t:KgTaxonomy {name: $taxonomy})
SET t.busy = $busy, t.shown = $shown, t.batches = $batches, t.batch_time = CASE WHEN $busy THEN timestamp() END
