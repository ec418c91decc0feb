// The names of the taxonomies, also of any that has lost its branches.
MATCH (t:KgTaxonomy)
WHERE t.deleting IS NULL
RETURN t.name AS name
ORDER BY name
