"""Types, options and shell completion that commands share."""

from collections.abc import Callable, Iterable
from datetime import datetime
from typing import Any

import click

from fenris.core.problems import BadInput
from fenris.core.report import S
from fenris.core.text import printable
from fenris.core.workspace import Workspace
from fenris.engine.reader import Reader
from fenris.ui.reading import default_folder

json_option = click.option("--json", "as_json", is_flag=True, help="Print JSON.")


class ParsedOption(click.ParamType):  # type: ignore[type-arg]
    """An option's value, read by the same code that reads files."""

    def __init__(self, name: str, parse: Callable[[str], object]) -> None:
        self.name = name
        self._parse = parse

    def convert(self, value: Any, param: click.Parameter | None, ctx: click.Context | None) -> Any:
        try:
            return self._parse(value) if isinstance(value, str) else value
        except BadInput as error:
            self.fail(str(error), param, ctx)


def _time(text: str) -> datetime:
    from fenris.core.dates import parse_time

    return parse_time(text)


TEXT = ParsedOption("text", printable)  # without bytes that no file or database could hold
TIME = ParsedOption("time", _time)


def completing(kind: type[S], names: Callable[[S], Iterable[str]]) -> Callable[..., list[str]]:
    """Shell completion from the workspace's files. It asks no database."""

    def complete(ctx: click.Context, _: click.Parameter, start: str) -> list[str]:
        folder = ctx.find_root().params["folder"] or default_folder()
        report = Reader(Workspace(folder)).report()
        return [printable(name) for name in names(report[kind]) if name.startswith(start)]

    return complete
