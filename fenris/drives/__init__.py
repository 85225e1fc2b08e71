"""Drives: how long each will last, how far to trust that, and how healthy it is."""
