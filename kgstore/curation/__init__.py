"""What curators do with a stored taxonomy."""
