// A corpus holds each of its Document nodes once.
CREATE CONSTRAINT kgstore_document_id IF NOT EXISTS FOR (n:KgDocument) REQUIRE (n.corpus, n.id) IS UNIQUE
