// Runs are found by id.
CREATE CONSTRAINT kgstore_run_id IF NOT EXISTS FOR (r:KgRun) REQUIRE r.id IS UNIQUE
