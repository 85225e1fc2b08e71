"""The keys that act on a rec."""
