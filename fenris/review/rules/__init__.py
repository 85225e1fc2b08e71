"""The rules of the week, and of advice across doors."""
