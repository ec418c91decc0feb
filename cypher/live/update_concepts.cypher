// Updates live concepts. Properties that others have put on them stay.
UNWIND $rows AS row
MATCH (c:KgConcept {taxonomy: $taxonomy, id: row.id})
USING INDEX c:KgConcept(taxonomy, id)
SET c += row
