"""The private Neo4j server: a separate process that kgstore fetches, starts and stops."""
