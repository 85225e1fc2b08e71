"""Sampling this machine's drives."""
