"""From documents to terms and is-a evidence."""
