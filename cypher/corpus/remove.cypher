// Deletes some of a corpus's nodes, the Corpus node last. Run it until it deletes none.
CALL () {
  MATCH (node:KgEvidence {corpus: $corpus}) WHERE node.id IS NOT NULL RETURN node
  UNION ALL
  MATCH (node:KgSentence {corpus: $corpus}) WHERE node.id IS NOT NULL RETURN node
  UNION ALL
  MATCH (node:KgDocument {corpus: $corpus}) WHERE node.id IS NOT NULL RETURN node
  UNION ALL
  MATCH (node:KgCorpus {corpus: $corpus, id: $corpus}) RETURN node
}
WITH node LIMIT 2000
DETACH DELETE node
RETURN count(*) AS deleted
