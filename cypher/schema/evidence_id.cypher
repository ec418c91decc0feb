// A corpus holds each of its Evidence nodes once.
CREATE CONSTRAINT kgstore_evidence_id IF NOT EXISTS FOR (n:KgEvidence) REQUIRE (n.corpus, n.id) IS UNIQUE
