"""The commands. A new one is a function in a module here, and a row of PLACES."""

from collections.abc import Iterator, Mapping, Sequence
from importlib import import_module

import click

PLACES = {
    "status": "monitor:status",
    "review": "review:review",
    "top": "monitor:top",
    "demo": "monitor:demo",
    "collect": "drives:collect",
    "baseline": "drives:baseline",
    "import": "drives:import_",
    "export": "drives:export",
    "backtest": "drives:backtest",
    "rec": "recs:rec",
    "history": "recs:history",
    "trade": "trades:trade",
    "analyze": "analysis:analyze",
    "weights": "weights:weights",
    "alerts": "alerts:alerts",
    "init": "workspace:init",
    "sync": "workspace:sync",
    "doctor": "workspace:doctor",
    "completion": "workspace:completion",
    "service": "service:service",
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
        command: click.Command = getattr(import_module(f"{__name__}.{module}"), function)
        return command

    def __iter__(self) -> Iterator[str]:
        return iter(PLACES)

    def __len__(self) -> int:
        return len(PLACES)
