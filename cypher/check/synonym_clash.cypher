// Synonyms that are the name of another concept in use.
MATCH (concept:Concept:KgConcept {taxonomy: $taxonomy})
WHERE concept.deprecated IS NULL
UNWIND [null] + coalesce(concept.synonyms, []) AS synonym
WITH coalesce(toLower(synonym), concept.folded) AS folded,
     min(CASE WHEN synonym IS NULL THEN concept.id END) AS other,
     collect(CASE WHEN toLower(synonym) <> concept.folded THEN [concept, synonym] END) AS uses
WHERE other IS NOT NULL
UNWIND uses AS use
WITH other, use[0] AS concept, use[1] AS synonym
RETURN [concept.id, other] AS ids, concept.name AS name, synonym
