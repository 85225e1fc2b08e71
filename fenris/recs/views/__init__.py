"""The queue, and a rec's detail."""
