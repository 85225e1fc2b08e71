"""Where trades and imported fills are kept."""
