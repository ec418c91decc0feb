// Nodes with kgstore's concept label that name no taxonomy of the store, counted by what they name.
MATCH (c:KgConcept)
WITH c.taxonomy AS taxonomy, count(*) AS concepts
WHERE NOT EXISTS { (:KgTaxonomy {name: taxonomy}) }
RETURN coalesce(toStringOrNull(taxonomy), '') AS taxonomy, concepts
