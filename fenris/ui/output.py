"""Printing: text, JSON, warnings and progress."""

import json
import os
import shutil
import sys
from collections.abc import Iterable, Iterator
from typing import Any, TypeVar

import click

from fenris.core.problems import Problem
from fenris.core.shell import with_runnable_commands
from fenris.core.text import printable
from fenris.ui.document import Block
from fenris.ui.layout import rows

T = TypeVar("T")

SHOWN_PROBLEMS = "fenris.shown_problems"

PIPED_WIDTH = 100
WIDEST = 110
STYLES: dict[str, dict[str, Any]] = {
    "strong": {"bold": True},
    "muted": {"dim": True},
    "accent": {"fg": "cyan", "bold": True},
    "good": {"fg": "green"},
    "warn": {"fg": "yellow"},
    "bad": {"fg": "red"},
}


def width() -> int:
    return min(WIDEST, shutil.get_terminal_size().columns) if sys.stdout.isatty() else PIPED_WIDTH


def show(blocks: Iterable[Block]) -> None:
    terminal = sys.stdout.isatty()
    styles = STYLES if terminal and not os.environ.get("NO_COLOR") else {}
    lines = (
        "".join(click.style(text, **styles[tone]) if tone in styles else text for text, tone in row)
        for row in rows(blocks, width(), fit=terminal)
    )
    click.echo("\n".join(line.rstrip() for line in lines))


def show_json(document: object) -> None:
    click.echo(json.dumps(document, indent=2, allow_nan=False))


def say(text: str) -> None:
    click.echo(printable(with_runnable_commands(text)))


def warn(text: str) -> None:
    click.echo(f"fenris: {printable(with_runnable_commands(text))}", err=True)


def fail(*causes: str) -> None:
    """Exit with status 1 if there is any cause."""
    for cause in causes:
        warn(cause)
    if causes:
        raise click.exceptions.Exit(1)


def warn_unless_shown(problem: Problem) -> None:
    if problem not in click.get_current_context().meta.get(SHOWN_PROBLEMS, ()):
        warn(str(problem))


def progress(label: str, length: int, items: Iterable[T]) -> Iterator[T]:
    hidden = length < 2 or not sys.stderr.isatty()
    bar = click.progressbar(items, length, label, hidden=hidden, show_pos=True, file=sys.stderr)
    with bar:
        yield from bar
