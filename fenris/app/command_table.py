"""The commands of all subjects."""

from collections.abc import Iterator, Mapping, Sequence

import click

from fenris.core.subjects import subjects

OWNERS = {name: subject for subject in subjects() for name in subject.commands}
LOOKING = {name for subject in subjects() for name in subject.read_only_commands}
STORING_FLAGS = frozenset({"--make-rec", "--repair"})


def only_looks(name: str, command: click.Command, arguments: Sequence[str]) -> bool:
    """Return whether the command, given these arguments, may run as of a future moment."""
    if isinstance(command, click.Group):
        subcommand = next((each for each in arguments if each in command.commands), "")
        name = f"{name} {subcommand}".strip()
    return name in LOOKING and STORING_FLAGS.isdisjoint(arguments)


class Commands(Mapping[str, click.Command]):
    """The commands by name. Each is imported when it is asked for, so that none pays for the
    others."""

    def __getitem__(self, name: str) -> click.Command:
        command: click.Command = OWNERS[name].part(OWNERS[name].commands[name])
        return command

    def __iter__(self) -> Iterator[str]:
        return iter(OWNERS)

    def __len__(self) -> int:
        return len(OWNERS)
