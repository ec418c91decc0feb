// Creates a taxonomy, or returns false where the name is taken.
MERGE (t:KgTaxonomy {name: $taxonomy})
ON CREATE SET t:Taxonomy, t += $properties, t.fresh = true
WITH t, t.fresh IS NOT NULL AS created
REMOVE t.fresh
RETURN created
