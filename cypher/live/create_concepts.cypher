// Adds concepts to the live graph of a new taxonomy.
UNWIND $rows AS row
CREATE (c:Concept:KgConcept)
SET c = row
