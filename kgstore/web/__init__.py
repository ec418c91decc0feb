"""`kgstore serve`: pages for curators and an HTTP API for apps. Both only call the public API."""
