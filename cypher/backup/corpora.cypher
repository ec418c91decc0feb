// The Corpus nodes of a corpus.
MATCH (n:KgCorpus {corpus: $name})
WHERE n.id IS NOT NULL
RETURN properties(n) AS row
