// Concepts whose replacement is deprecated too.
MATCH (concept:Concept:KgConcept {taxonomy: $taxonomy})
WHERE concept.replaced_by IS NOT NULL
UNWIND concept.replaced_by AS id
MATCH (successor:Concept:KgConcept {taxonomy: $taxonomy, id: id})
WHERE successor.deprecated
RETURN [concept.id, id] AS ids, concept.name AS name, successor.name AS successor
