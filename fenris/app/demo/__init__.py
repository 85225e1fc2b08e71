"""A generated workspace that shows what Fenris does."""
