// Branches and tags share one namespace in each taxonomy.
CREATE CONSTRAINT kgstore_ref_name IF NOT EXISTS FOR (r:KgRef) REQUIRE (r.taxonomy, r.name) IS UNIQUE
