"""Finding the prices of the verdicts' assets in a folder, one long file or a database table."""

import os
from collections.abc import Iterator, Sequence
from pathlib import Path
from typing import NamedTuple

from fenris.core.context import Context
from fenris.core.decoding import stamp, unreadable
from fenris.core.file_names import SUFFIXES, stem_of
from fenris.core.problems import FenrisError, Result, combined, problem_in
from fenris.core.text import some, word
from fenris.core.workspace import tables_in
from fenris.databases.table_sources import TableFormat, locate, read_file, read_table
from fenris.drift.rules.listings import EXACT, AssetMatch, Assets, listing
from fenris.drift.rules.market import Bar
from fenris.drift.tables.prices import PRICES, Prices, names_tickers

STOOQ_SUFFIX = ".txt"
TEXT_FILE_NOTICE = (
    "not read, as a .txt file needs a ticker column; if it holds prices, end its name in .csv"
)


class AssetPrices(NamedTuple):
    bars: dict[str, list[Bar]]  # by asset
    has_unread: bool  # some prices could not be read at all


class _Source(NamedTuple):
    """A file or table of prices, as it was read."""

    place: str  # how messages name it
    stem: str
    prices: Result[Prices | None]


class _PriceSeries(NamedTuple):
    """The bars of one ticker or file, and the assets that they may belong to."""

    place: str
    name: str
    match: AssetMatch
    bars: list[Bar]


def read_prices(context: Context, names: Sequence[str]) -> Result[AssetPrices]:
    """Return the daily prices of the named assets, with the problems of their sources."""
    assets = Assets(names)
    sources = list(_sources(context, assets))
    if not names:  # then only the settings can be at fault
        return combined(AssetPrices({}, False), (source.prices for source in sources))
    return context.memoized("prices", (names, sources), lambda: _assigned(names, assets, sources))


def _sources(context: Context, assets: Assets) -> Iterator[_Source]:
    is_set = PRICES.name in context.settings.tables
    try:
        location = locate(context.workspace, context.settings, PRICES, context.table_files)
    except FenrisError:
        yield _Source("tables.prices", "", read_table(context, PRICES))  # which reports the error
        return
    path = location.paths[0] if location.paths else None
    if path and is_set and os.path.isdir(path):
        yield from _in_folder(context, location.format, path, assets)
        yield from _folder_faults(path)
        return
    if is_set or (path and assets and os.path.lexists(path)):
        place = str(path or "tables.prices")
        stem = stem_of(path.name) if path else location.tables[0]
        yield _Source(place, stem, read_table(context, PRICES))
    if not is_set:
        yield from _in_folder(context, PRICES, context.workspace.prices, assets)


def _folder_faults(folder: Path) -> Iterator[_Source]:
    fault = "it holds no price file; name the folder that does, as subfolders are not read"
    try:
        os.scandir(folder).close()
    except OSError as error:
        fault = str(unreadable(error))
    if not tables_in(folder, (*SUFFIXES, STOOQ_SUFFIX)):
        yield _Source(str(folder), "", problem_in(folder, fault))


def _in_folder(
    context: Context, table: TableFormat[Prices], folder: Path, assets: Assets
) -> Iterator[_Source]:
    """Yield the folder's price files. It may hold a whole market, so only likely ones are
    parsed."""
    if not assets:
        return

    def has_tickers(path: Path) -> bool:
        key, inputs = ("tickers in", path), (stamp(path), table.columns)
        return context.memoized(key, inputs, lambda: names_tickers(path, table.columns))

    for stem, paths in tables_in(folder, (*SUFFIXES, STOOQ_SUFFIX)).items():
        is_one_listing = listing(stem).market is not None
        tables = [
            p for p in paths if p.suffix.lower() != STOOQ_SUFFIX or is_one_listing or has_tickers(p)
        ]
        if not tables:
            if assets.match(stem):
                notice = f"{paths[0]}: {TEXT_FILE_NOTICE}"
                yield _Source(str(paths[0]), stem, Result({}, notices=(notice,)))
            continue
        is_wanted = assets.match(stem) or (not is_one_listing and has_tickers(tables[0]))
        prices = read_file(context, table, tables) if is_wanted else Result({None: []})
        yield _Source(str(tables[0]), stem, prices)


def _assigned(
    names: Sequence[str], assets: Assets, sources: Sequence[_Source]
) -> Result[AssetPrices]:
    """Give each asset its best-matching series, and report the sources that match no asset."""
    series_of: dict[str, list[_PriceSeries]] = {}
    unmatched, has_unread = [], False
    for source in sources:
        own = list(_series_in(source, assets))
        for series in own:
            for asset in series.match.assets:
                series_of.setdefault(asset, []).append(series)
        if source.prices.value and not own:
            unmatched.append(source.place)
        elif not own and (source.prices.problems or source.prices.value is None):
            has_unread = True
    chosen = {asset: _closest(asset, rivals) for asset, rivals in series_of.items()}
    bars = {asset: found.value for asset, found in chosen.items() if found.value}
    notice = Result(None, notices=(_unmatched(unmatched, names, bars),) if unmatched else ())
    parts = [*(source.prices for source in sources), *chosen.values(), notice]
    return combined(AssetPrices(bars, has_unread), parts)


def _series_in(source: _Source, assets: Assets) -> Iterator[_PriceSeries]:
    """Yield the source's series that match an asset.

    The tickers inside a file take precedence. Its name serves when it holds only one series.
    """
    series = source.prices.value or {}
    by_name = assets.match(source.stem)
    by_ticker = {ticker: match for ticker in series if ticker and (match := assets.match(ticker))}
    of_others = [m for m in by_ticker.values() if not by_name or m.assets != by_name.assets]
    if by_name and not of_others and (bars := _one_series(series, by_name)):
        yield _PriceSeries(source.place, source.stem, by_name, bars)
        return
    for ticker, match in by_ticker.items():
        yield _PriceSeries(source.place, ticker, match, series[ticker])


def _one_series(series: Prices, by_name: AssetMatch) -> list[Bar] | None:
    """Return all of a file's bars as one series, or None if they belong to several.

    In a file named after an asset, tickers that share no date are one ticker that was renamed.
    """
    if len(series) > 1 and by_name.closeness != EXACT:
        return None
    bars = sorted((bar for own in series.values() for bar in own), key=lambda bar: bar.day)
    return bars if len({bar.day for bar in bars}) == len(bars) else None


def _closest(asset: str, rivals: Sequence[_PriceSeries]) -> Result[list[Bar] | None]:
    """Return the bars that match the asset best, and a problem for each rival that differs.

    Series are never joined, because one may be adjusted for splits or be from another market.
    """

    def rank(series: _PriceSeries) -> tuple[int, bool]:
        return series.match.closeness, word(stem_of(series.place)) == word(asset)

    best, *others = sorted(rivals, key=rank, reverse=True)
    is_tied = any(rank(other) == rank(best) and other.bars != best.bars for other in others)
    effect = "neither counts until one is removed" if is_tied else "is read instead; keep one"
    rival = f"{best.name} in {Path(best.place).name}"
    problems = [
        problem_in(other.place, f"{rival} gives prices of {asset} too, and {effect}")
        for other in others
        if other.bars != best.bars
    ]
    return combined(None if is_tied else best.bars, problems)


def _unmatched(places: Sequence[str], names: Sequence[str], bars: dict[str, list[Bar]]) -> str:
    """Return the notice about price files that match no verdict's asset."""
    first, *others = places
    files = some([first, *(Path(place).name for place in others)])
    cause = f"no verdict's asset matches {files}, so those prices are not used"
    if lacking := [name for name in names if name not in bars]:
        remedy = f"name a file of daily prices like {lacking[0]}.csv, or give it a ticker column"
        return f"{cause}. There are none for {some(lacking)}: {remedy}"
    return cause
