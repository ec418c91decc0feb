"""Files to the model."""
