// Links evidence to its sentences. A row is [corpus, evidence, sentence, properties].
UNWIND $rows AS row
MATCH (evidence:KgEvidence {corpus: row[0], id: row[1]})
MATCH (sentence:KgSentence {corpus: row[0], id: row[2]})
MERGE (evidence)-[stated:STATED_IN {pattern: row[3].pattern}]->(sentence)
SET stated = row[3]
