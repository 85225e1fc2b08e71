"""The storage of trades, in a file or another app's table, and of what was imported."""
