"""Every Cypher query that kgstore runs, one to a file."""
