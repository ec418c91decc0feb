// The Document nodes of a corpus.
MATCH (n:KgDocument {corpus: $name})
WHERE n.id IS NOT NULL
RETURN properties(n) AS row
