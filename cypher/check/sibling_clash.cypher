// Concepts under one parent, or at the top, that have the same preferred label in some language.
MATCH (concept:Concept:KgConcept {taxonomy: $taxonomy})
WHERE concept.deprecated IS NULL
OPTIONAL MATCH (concept)-[:IS_A]->(parent:KgConcept)
UNWIND [key IN keys(concept) WHERE key STARTS WITH 'label_' OR key = 'name' AND concept.lang IS NULL] AS key
WITH parent, key, toLower(toStringOrNull(concept[key])) AS folded, collect(concept) AS clashing
WHERE size(clashing) > 1 AND folded IS NOT NULL
UNWIND clashing AS concept
WITH parent, key, folded, concept ORDER BY concept.id
WITH parent, key, folded, collect(concept.id) AS ids, min(concept[key]) AS label
RETURN DISTINCT ids, size(ids) AS count, label, coalesce("under '" + parent.name + "'", 'at the top') AS place
