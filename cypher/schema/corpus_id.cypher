// No two corpora share a name.
CREATE CONSTRAINT kgstore_corpus_id IF NOT EXISTS FOR (n:KgCorpus) REQUIRE (n.corpus, n.id) IS UNIQUE
