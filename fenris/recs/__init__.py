"""Recs: recommendations in markdown files and database rows, and deciding them."""
