// The store's format version, and the schema statements that it has run.
MATCH (s:KgStore)
RETURN s.format AS format, s.schema AS schema
