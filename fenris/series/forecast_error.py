"""How far a forecast was from what happened, for drives' backtests and for drift alike."""

# An actual value near zero would otherwise give an error as large as a float can hold.
LARGEST_ERROR = 1e100


def relative_error(predicted: float, actual: float) -> float:
    """Return the size of the error as a share of the actual value, which must be above zero."""
    return min(abs(actual - predicted) / actual, LARGEST_ERROR)
