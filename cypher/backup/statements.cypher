// The sentences that state each piece of a corpus's evidence.
MATCH (evidence:KgEvidence {corpus: $name})-[stated:STATED_IN]->(sentence:KgSentence)
WHERE evidence.id IS NOT NULL
RETURN [$name, evidence.id, sentence.id, properties(stated)] AS row
