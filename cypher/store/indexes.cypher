// The names of kgstore's own indexes.
SHOW INDEXES YIELD name WHERE name STARTS WITH 'kgstore_'
