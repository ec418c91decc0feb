// For each language in which most concepts have a label, the concepts in use that have none.
MATCH (concept:Concept:KgConcept {taxonomy: $taxonomy})
WHERE concept.deprecated IS NULL
UNWIND [key IN keys(concept) WHERE key STARTS WITH 'label_' OR key = 'id'] AS key
WITH key, count(*) AS labelled
WITH collect([key, labelled]) AS counts, max(labelled) AS total
UNWIND [pair IN counts WHERE total > pair[1] > total / 2.0 | pair[0]] AS key
MATCH (concept:Concept:KgConcept {taxonomy: $taxonomy})
WHERE concept.deprecated IS NULL AND concept[key] IS NULL
WITH key, concept ORDER BY concept.id
RETURN key, collect(concept.id) AS ids, collect(concept.name) AS names
