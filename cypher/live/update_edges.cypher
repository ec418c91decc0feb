// Updates live edges, reached from the child because a parent may have very many. A row is [child, parent, properties].
UNWIND $rows AS row
MATCH (child:KgConcept {taxonomy: $taxonomy, id: row[0]})-[edge:IS_A]->(parent:KgConcept)
USING INDEX child:KgConcept(taxonomy, id)
WHERE parent.id = row[1] AND parent.taxonomy = $taxonomy
SET edge += row[2]
