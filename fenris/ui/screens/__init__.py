"""The screens that any subject can open."""
