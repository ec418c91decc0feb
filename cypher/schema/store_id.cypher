// One node records the store's format.
CREATE CONSTRAINT kgstore_store_id IF NOT EXISTS FOR (s:KgStore) REQUIRE s.id IS UNIQUE
