"""The state database: opening it, its formats, and its repair."""
