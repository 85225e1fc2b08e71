"""The weekly review, and advice across doors."""
