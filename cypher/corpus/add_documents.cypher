// Adds documents, and the corpus if it is new. A document that is there already only gains another origin.
MERGE (corpus:KgCorpus {corpus: $corpus, id: $corpus})
  ON CREATE SET corpus:Corpus, corpus.created = $now
SET corpus.modified = $now
WITH corpus
UNWIND $documents AS row
MERGE (document:KgDocument {corpus: $corpus, id: row.id})
  ON CREATE SET document:Document, document += row {.name, .title, .size}, document.origins = []
SET document.text = coalesce(document.text, row.text),
  document.origins = [origin IN document.origins WHERE origin <> row.origin] + row.origin
