// A concept is in the live graph once.
CREATE CONSTRAINT kgstore_concept_id IF NOT EXISTS FOR (c:KgConcept) REQUIRE (c.taxonomy, c.id) IS UNIQUE
