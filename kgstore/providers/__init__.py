"""Models and outside services."""
