"""The journal's screen, with its forms and keys."""
