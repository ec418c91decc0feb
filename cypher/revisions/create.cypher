// Writes revisions.
UNWIND $revisions AS revision
CREATE (r:Revision:KgRevision)
SET r = revision
