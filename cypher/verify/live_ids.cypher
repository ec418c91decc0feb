// Those of $ids that live concepts have.
UNWIND $ids AS id
MATCH (c:KgConcept {taxonomy: $taxonomy, id: id})
USING INDEX c:KgConcept(taxonomy, id)
RETURN id
