"""Finding a SATA drive's total and wear, whose units it does not state."""
