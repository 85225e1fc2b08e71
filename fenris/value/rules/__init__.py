"""The rules of value, signals and proposed weights."""
