"""The detectors, one module for each."""
