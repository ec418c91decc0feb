// Points a branch at its new head.
MATCH (ref:KgRef {taxonomy: $taxonomy, name: $name})
SET ref.head = $head, ref.line = $line
