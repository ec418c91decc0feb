// Writes backed-up Document nodes.
UNWIND $rows AS row
MERGE (n:KgDocument {corpus: row.corpus, id: row.id})
SET n:Document, n = row
