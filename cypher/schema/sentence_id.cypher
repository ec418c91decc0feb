// A corpus holds each of its Sentence nodes once.
CREATE CONSTRAINT kgstore_sentence_id IF NOT EXISTS FOR (n:KgSentence) REQUIRE (n.corpus, n.id) IS UNIQUE
