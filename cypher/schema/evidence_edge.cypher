// Finds the evidence for a concept's edges.
CREATE INDEX kgstore_evidence_edge IF NOT EXISTS FOR (e:KgEvidence) ON (e.taxonomy, e.child)
