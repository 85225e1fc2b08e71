"""The action rate's panel, and a door's detail."""
