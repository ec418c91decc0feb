// Makes the live graph of a new taxonomy, with no index seek for an edge's ends.
// $rows is [concepts, edges], and an edge is [child's position, parent's position, properties].
CALL () {
  UNWIND $rows[0] AS row
  CREATE (c:Concept:KgConcept)
  SET c = row
  RETURN collect(c) AS concepts
}
UNWIND $rows[1] AS row
WITH concepts[row[0]] AS child, concepts[row[1]] AS parent, row[2] AS properties
CREATE (child)-[edge:IS_A]->(parent)
SET edge = properties
