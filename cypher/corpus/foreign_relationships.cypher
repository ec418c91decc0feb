// The types of other people's relationships on a corpus's nodes, which deleting it would destroy.
CALL () {
  MATCH (node:KgEvidence {corpus: $corpus}) WHERE node.id IS NOT NULL RETURN node
  UNION ALL
  MATCH (node:KgSentence {corpus: $corpus}) WHERE node.id IS NOT NULL RETURN node
  UNION ALL
  MATCH (node:KgDocument {corpus: $corpus}) WHERE node.id IS NOT NULL RETURN node
  UNION ALL
  MATCH (node:KgCorpus {corpus: $corpus, id: $corpus}) RETURN node
}
MATCH (node)-[relationship]-(other)
WHERE NOT (type(relationship) IN ['STATED_IN', 'IN_DOCUMENT'] AND other:KgEvidence|KgSentence|KgDocument)
RETURN DISTINCT type(relationship) AS type
