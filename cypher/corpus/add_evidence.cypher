// Links the edges of $taxonomy, named by their concepts' ids, to the sentences that state them.
UNWIND $mentions AS row
MATCH (document:KgDocument {corpus: $corpus, id: row.document})
MERGE (sentence:KgSentence {corpus: $corpus, id: row.sentence_id})
  ON CREATE SET sentence:Sentence, sentence.text = row.sentence
MERGE (sentence)-[:IN_DOCUMENT]->(document)
MERGE (evidence:KgEvidence {corpus: $corpus, id: row.evidence_id})
  ON CREATE SET evidence:Evidence, evidence.taxonomy = $taxonomy, evidence.child = row.child, evidence.parent = row.parent
MERGE (evidence)-[:STATED_IN {pattern: row.pattern}]->(sentence)
