// Adds concepts to a live graph in which someone may have made them by hand already.
UNWIND $rows AS row
MERGE (c:KgConcept {taxonomy: $taxonomy, id: row.id})
SET c:Concept, c += row
