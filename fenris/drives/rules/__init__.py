"""The rules of wear, from readings to a lifespan."""
