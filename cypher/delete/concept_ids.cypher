// The ids of a taxonomy's live concepts.
MATCH (c:Concept:KgConcept {taxonomy: $taxonomy})
RETURN collect(c.id) AS ids
