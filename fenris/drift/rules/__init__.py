"""The detectors' statistics."""
