// Writes backed-up Corpus nodes.
UNWIND $rows AS row
MERGE (n:KgCorpus {corpus: row.corpus, id: row.id})
SET n:Corpus, n = row
