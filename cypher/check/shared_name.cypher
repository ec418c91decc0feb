// Concepts in use that have the same name, whatever the case and spacing.
MATCH (concept:Concept:KgConcept {taxonomy: $taxonomy})
WHERE concept.deprecated IS NULL
WITH concept.folded AS folded, collect(concept) AS namesakes WHERE size(namesakes) > 1
UNWIND namesakes AS concept
WITH folded, concept ORDER BY concept.id
WITH folded, collect(concept.id) AS ids, min(concept.name) AS name
RETURN ids, size(ids) AS count, name
