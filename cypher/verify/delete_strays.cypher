// Deletes up to $limit of the strays that name $taxonomy, except those that other people's relationships hang on.
MATCH (c:KgConcept)
WHERE coalesce(toStringOrNull(c.taxonomy), '') = $taxonomy
  AND NOT EXISTS { (:KgTaxonomy {name: c.taxonomy}) }
  AND NOT EXISTS { (c)-[r]-(other) WHERE NOT (r:IS_A AND other:KgConcept) }
WITH c LIMIT $limit
DETACH DELETE c
RETURN count(*) AS deleted
