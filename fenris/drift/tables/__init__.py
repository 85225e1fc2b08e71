"""The tables that the detectors read."""
