"""Keeps things: the state database, the cache, rec files and rec rows."""
