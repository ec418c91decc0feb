// Links sentences to their documents. A row is [corpus, sentence, document].
UNWIND $rows AS row
MATCH (sentence:KgSentence {corpus: row[0], id: row[1]})
MATCH (document:KgDocument {corpus: row[0], id: row[2]})
MERGE (sentence)-[:IN_DOCUMENT]->(document)
