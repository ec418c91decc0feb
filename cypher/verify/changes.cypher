// Every change, on any line, to the ids past $after up to $last.
MATCH (c:KgChange)
USING INDEX c:KgChange(taxonomy, id)
WHERE c.taxonomy = $taxonomy AND $after < c.id <= $last
RETURN collect([c.line, c.seq, c.revision, c.kind, c.id, coalesce(c.parent, ''), c.folded, c.state, c.current]) AS rows
