"""Speed, memory and the studies behind the figures in docs/measurements.md."""
