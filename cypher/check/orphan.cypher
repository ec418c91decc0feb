// Concepts in use that have neither a parent nor a child.
MATCH (concept:Concept:KgConcept {taxonomy: $taxonomy})
WHERE NOT EXISTS { (concept)-[:IS_A]-(:KgConcept) } AND concept.deprecated IS NULL
RETURN [concept.id] AS ids, concept.name AS name
