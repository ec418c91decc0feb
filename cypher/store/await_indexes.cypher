// Waits until kgstore's own indexes can be used.
UNWIND $names AS name
CALL db.awaitIndex(name, 600)
