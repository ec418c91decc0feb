// Writes backed-up Sentence nodes.
UNWIND $rows AS row
MERGE (n:KgSentence {corpus: row.corpus, id: row.id})
SET n:Sentence, n = row
