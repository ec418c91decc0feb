// A term is in a run once.
CREATE CONSTRAINT kgstore_term_id IF NOT EXISTS FOR (t:KgTerm) REQUIRE (t.run, t.id) IS UNIQUE
