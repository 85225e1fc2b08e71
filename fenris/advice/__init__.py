"""Advice: the recs that Fenris writes about drives, and what acting on them saved."""
