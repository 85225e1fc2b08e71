from fenris.trades.exports.reading import *  # noqa: F403  # MOVED
