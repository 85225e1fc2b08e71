"""The rules of a rec's life, its queue and its door's action rate."""
