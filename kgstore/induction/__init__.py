"""Building a taxonomy from terms, layer by layer."""
