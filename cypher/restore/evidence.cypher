// Writes backed-up Evidence nodes.
UNWIND $rows AS row
MERGE (n:KgEvidence {corpus: row.corpus, id: row.id})
SET n:Evidence, n = row
