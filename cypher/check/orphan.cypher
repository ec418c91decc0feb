// Concepts in use that have neither a parent nor a child.
MATCH (concept:Concept {taxonomy: $taxonomy})
WHERE NOT EXISTS { (concept)-[:IS_A]-() } AND concept.deprecated IS NULL
RETURN [concept.id] AS ids, concept.name AS name
