"""The options that fill a trade's columns."""

import contextlib
from collections.abc import Callable, Iterator, Sequence
from typing import Any

import click

from fenris.core.numbers import parse_decimal
from fenris.core.problems import FenrisError
from fenris.core.text import word
from fenris.trades.store.changes import ColumnsNeeded
from fenris.trades.store.table import parse_currency, parse_money
from fenris.ui.options import TEXT, TIME, ParsedOption

NUMBER = ParsedOption("number", parse_decimal)
MONEY = ParsedOption("number", parse_money)
SIDE = click.Choice(("buy", "sell"), case_sensitive=False)
# By column: its option, the option's type, and its help.
OPTIONS: dict[str, tuple[str, Any, str]] = {
    "ticker": ("ticker", TEXT, "What was traded."),
    "side": ("side", SIDE, "How it was opened."),
    "qty": ("qty", NUMBER, "The quantity."),
    "entry_price": ("entry", MONEY, "The entry price."),
    "entry_at": ("entry-at", TIME, "When it was opened, if not now."),
    "exit_price": ("exit", MONEY, "The exit price."),
    "exit_at": ("exit-at", TIME, "When it was closed, if not now."),
    "realized_pnl": ("pnl", MONEY, "The realized P&L, in place of prices."),
    "fees": ("fees", MONEY, "All fees, for entry and exit."),
    "currency": ("currency", ParsedOption("code", parse_currency), "Its currency, like USD."),
}
FLAGS = {column: flag for column, (flag, _, _) in OPTIONS.items()}
COLUMNS = {flag: column for column, flag in FLAGS.items()}
ALL_FLAGS = FLAGS | {"id": "id", "related_rec_id": "rec", "rec_influence_kind": "influence"}

set_option = click.option(
    "--set", "pairs", multiple=True, type=TEXT, metavar="COLUMN=VALUE", help="Any other column."
)


def options_for(*columns: str) -> Callable[[Callable[..., None]], Callable[..., None]]:
    def decorate(command: Callable[..., None]) -> Callable[..., None]:
        for column in reversed(columns):
            flag, type_, help_ = OPTIONS[column]
            command = click.option(f"--{flag}", column, type=type_, help=help_)(command)
        return command

    return decorate


def other_columns(pairs: Sequence[str]) -> dict[str, str]:
    """What `--set` gave."""
    others = {}
    for pair in pairs:
        typed, _, value = pair.partition("=")
        if not (column := word(typed)) or not value:
            raise click.UsageError(f"--set takes COLUMN=VALUE, not {pair!r}")
        if column in ALL_FLAGS:
            raise click.UsageError(f"--set is for other columns; use --{ALL_FLAGS[column]}")
        others[column] = value
    return others


@contextlib.contextmanager
def naming_options() -> Iterator[None]:
    try:
        yield
    except ColumnsNeeded as error:
        flags = (f"--{ALL_FLAGS[n]}" if n in ALL_FLAGS else f"--set {n}=VALUE" for n in error.names)
        raise FenrisError(f"{error.cause}; give {', '.join(flags)}") from error
