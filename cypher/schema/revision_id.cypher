// Revisions are found by id or by its first digits.
CREATE CONSTRAINT kgstore_revision_id IF NOT EXISTS FOR (r:KgRevision) REQUIRE (r.taxonomy, r.id) IS UNIQUE
