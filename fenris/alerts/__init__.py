"""Alerts: storing the conditions that subjects raise, and sending them."""
