// Deletes live edges. A row is [child, parent].
UNWIND $rows AS row
MATCH (child:KgConcept {taxonomy: $taxonomy, id: row[0]})-[edge:IS_A]->(parent:KgConcept)
USING INDEX child:KgConcept(taxonomy, id)
WHERE parent.id = row[1] AND parent.taxonomy = $taxonomy
DELETE edge
