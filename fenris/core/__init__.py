"""What every subject shares: values, files, settings, the state database and the cache."""
