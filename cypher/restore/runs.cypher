// Writes backed-up runs.
UNWIND $rows AS row
MERGE (run:KgRun {id: row.id})
SET run:Run, run = row
