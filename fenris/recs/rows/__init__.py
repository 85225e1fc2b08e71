"""Recs that are rows in another app's table."""
