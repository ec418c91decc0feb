// Writes backed-up candidate edges. A row is [run, child, parent, properties].
UNWIND $rows AS row
MATCH (child:KgTerm {run: row[0], id: row[1]})
MATCH (parent:KgTerm {run: row[0], id: row[2]})
MERGE (child)-[candidate:CANDIDATE {layer: row[3].layer}]->(parent)
SET candidate = row[3]
