// The Evidence nodes of a corpus.
MATCH (n:KgEvidence {corpus: $name})
WHERE n.id IS NOT NULL
RETURN properties(n) AS row
