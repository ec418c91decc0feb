// Concepts that their file gave no label, and that nobody has named since.
MATCH (concept:Concept:KgConcept {taxonomy: $taxonomy})
WHERE concept.unlabelled = concept.name
RETURN [concept.id] AS ids, concept.id AS id
