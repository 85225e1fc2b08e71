"""Trades as text."""
