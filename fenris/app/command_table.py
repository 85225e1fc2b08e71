"""The commands. A new one is a function in a module here, and a row of PLACES."""

from collections.abc import Iterator, Mapping, Sequence
from importlib import import_module

import click

PLACES = {
    "status": "app.status_commands:status",
    "review": "review.commands:review",
    "top": "app.status_commands:top",
    "demo": "app.status_commands:demo",
    "collect": "drives.commands:collect",
    "baseline": "drives.commands:baseline",
    "import": "drives.commands:import_",
    "export": "drives.commands:export",
    "backtest": "drives.commands:backtest",
    "rec": "recs.commands:rec",
    "history": "recs.commands:history",
    "trade": "trades.commands:trade",
    "analyze": "app.analyze_command:analyze",
    "weights": "value.commands:weights",
    "alerts": "alerts.commands:alerts",
    "init": "app.workspace_commands:init",
    "sync": "app.workspace_commands:sync",
    "doctor": "app.workspace_commands:doctor",
    "completion": "app.workspace_commands:completion",
    "service": "service.commands:service",
}
# These store nothing under a future --now. Any other command runs as of the present instead.
LOOKING = frozenset(
    {"status", "review", "top", "demo", "backtest", "history", "analyze", "sync", "doctor"}
    | {"completion", "alerts", "rec list", "rec show", "trade list", "weights", "weights history"}
)
STORING_FLAGS = frozenset({"--make-rec", "--repair"})


def only_looks(name: str, command: click.Command, arguments: Sequence[str]) -> bool:
    """Return whether the command, given these arguments, may run as of a future moment."""
    if isinstance(command, click.Group):
        subcommand = next((each for each in arguments if each in command.commands), "")
        name = f"{name} {subcommand}".strip()
    return name in LOOKING and STORING_FLAGS.isdisjoint(arguments)


class Commands(Mapping[str, click.Command]):
    """By name. Each is imported when it is asked for, so that none pays for the others."""

    def __getitem__(self, name: str) -> click.Command:
        module, _, function = PLACES[name].partition(":")
        command: click.Command = getattr(import_module(f"fenris.{module}"), function)
        return command

    def __iter__(self) -> Iterator[str]:
        return iter(PLACES)

    def __len__(self) -> int:
        return len(PLACES)
