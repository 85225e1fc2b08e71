"""The engine: it builds a Report from the subjects, and runs their steps of a sync."""
