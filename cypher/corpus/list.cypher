// Every corpus, or the one called $name.
MATCH (corpus:KgCorpus)
WHERE $name IS NULL OR corpus.corpus = $name
RETURN corpus.corpus AS name, corpus.created AS created, corpus.modified AS modified, corpus.induced AS induced,
  corpus.induced_into AS induced_into
ORDER BY name
