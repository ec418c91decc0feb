"""Building a hierarchy from terms, layer by layer."""
