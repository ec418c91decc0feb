// Creates a run, or updates its properties.
MERGE (run:KgRun {id: $id})
SET run:Run, run += $properties
