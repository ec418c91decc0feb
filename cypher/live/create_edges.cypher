// Adds edges to the live graph of a new taxonomy. A row is [child, parent, properties].
UNWIND $rows AS row
MATCH (child:KgConcept {taxonomy: $taxonomy, id: row[0]})
USING INDEX child:KgConcept(taxonomy, id)
MATCH (parent:KgConcept {taxonomy: $taxonomy, id: row[1]})
USING INDEX parent:KgConcept(taxonomy, id)
CREATE (child)-[edge:IS_A]->(parent)
SET edge = row[2]
