// Writes backed-up terms.
UNWIND $rows AS row
MERGE (term:KgTerm {run: row.run, id: row.id})
SET term:Term, term = row
