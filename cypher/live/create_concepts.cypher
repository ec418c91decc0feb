// Adds concepts to the live graph.
UNWIND $rows AS row
CREATE (c:Concept:KgConcept)
SET c = row
