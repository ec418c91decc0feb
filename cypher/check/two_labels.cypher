// Concepts with more than one preferred label in a language.
MATCH (concept:Concept:KgConcept {taxonomy: $taxonomy})
WHERE concept.surplus_labels IS NOT NULL
RETURN [concept.id] AS ids, concept.name AS name, concept.surplus_labels AS labels
