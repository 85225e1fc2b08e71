"""Trades: the journal of what was bought and sold, and brokers' exports."""
