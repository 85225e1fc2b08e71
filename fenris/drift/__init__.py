"""Drift: the detectors that notice when a model, a habit or a subject changes."""
