"""Other apps' databases: connecting to them, and keeping their rows current."""
