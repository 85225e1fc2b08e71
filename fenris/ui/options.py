"""Types, options and shell completion that commands share."""

from collections.abc import Callable, Iterable
from typing import Any

import click

from fenris.core.dates import parse_time
from fenris.core.problems import BadInput
from fenris.core.report import S
from fenris.core.text import printable
from fenris.core.workspace import Workspace
from fenris.engine.reader import Reader
from fenris.ui.reading import default_folder

json_option = click.option("--json", "as_json", is_flag=True, help="Print JSON.")


class ParsedOption(click.ParamType):  # type: ignore[type-arg]
    """The type of an option whose value is read by the same code that reads files."""

    def __init__(self, name: str, parse: Callable[[str], object]) -> None:
        self.name = name
        self._parse = parse

    def convert(self, value: Any, param: click.Parameter | None, ctx: click.Context | None) -> Any:
        try:
            return self._parse(value) if isinstance(value, str) else value
        except BadInput as error:
            self.fail(str(error), param, ctx)


TEXT = ParsedOption("text", printable)  # It drops bytes that no file or database could hold.
TIME = ParsedOption("time", parse_time)


def completing(kind: type[S], names: Callable[[S], Iterable[str]]) -> Callable[..., list[str]]:
    """Return a shell completion that offers names from a section. It asks no database."""

    def complete(ctx: click.Context, _: click.Parameter, start: str) -> list[str]:
        folder = ctx.find_root().params["folder"] or default_folder()
        report = Reader(Workspace(folder)).report()
        return [printable(name) for name in names(report[kind]) if name.startswith(start)]

    return complete
