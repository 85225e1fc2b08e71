"""Rec files, their folders, and the journal of changes to them."""
