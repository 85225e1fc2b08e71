"""The rules that measure what a fix saved."""
