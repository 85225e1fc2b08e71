"""Where drives and their readings are kept."""
