// Deletes up to $limit links from the edges of a taxonomy that is being deleted to sentences of a corpus.
MATCH (:KgTaxonomy {name: $taxonomy, deleting: $mark})
MATCH (evidence:KgEvidence {taxonomy: $taxonomy})
WHERE evidence.child IS NOT NULL
WITH evidence LIMIT $limit
OPTIONAL MATCH (evidence)-[stated:STATED_IN]->(:KgSentence)
DELETE stated, evidence
RETURN count(*) AS deleted
