"""The drift panel, and each detector's words."""
