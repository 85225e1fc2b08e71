"""The tables that were derived from real drives."""
