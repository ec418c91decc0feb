// Records when a taxonomy was last induced from the corpus, and into which branch.
MATCH (corpus:KgCorpus {corpus: $corpus, id: $corpus})
SET corpus.induced = $now, corpus.induced_into = $into
