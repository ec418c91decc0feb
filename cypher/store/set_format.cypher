// Records the format version of a new store, and the schema statements that have run.
MERGE (s:KgStore {id: 'kgstore'})
ON CREATE SET s.format = $format
SET s.schema = $schema
