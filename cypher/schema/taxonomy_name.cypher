// Taxonomies are found by name.
CREATE CONSTRAINT kgstore_taxonomy_name IF NOT EXISTS FOR (t:KgTaxonomy) REQUIRE t.name IS UNIQUE
