"""The review's page."""
