// How many live concepts a taxonomy has, whatever state its history is in.
MATCH (c:KgConcept)
USING INDEX c:KgConcept(taxonomy, id)
WHERE c.taxonomy = $taxonomy AND c.id IS NOT NULL
RETURN count(*) AS concepts
