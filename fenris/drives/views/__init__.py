"""The drives' panel and details."""
