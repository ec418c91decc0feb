// The Sentence nodes of a corpus.
MATCH (n:KgSentence {corpus: $name})
WHERE n.id IS NOT NULL
RETURN properties(n) AS row
