// Each place on a line holds one revision.
CREATE CONSTRAINT kgstore_revision_place IF NOT EXISTS FOR (r:KgRevision) REQUIRE (r.line, r.seq) IS UNIQUE
