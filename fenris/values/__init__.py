"""What every layer shares: problems, sizes, times and intervals."""
