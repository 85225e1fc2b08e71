"""The root `fenris` command: the options that all commands share, and the table of commands."""

from collections.abc import Iterator, Mapping, Sequence
from datetime import datetime
from pathlib import Path

import click

from fenris import __version__
from fenris.core.problems import FenrisError
from fenris.core.shell import showing
from fenris.core.subjects import subjects
from fenris.core.workspace import Workspace
from fenris.ui.command_line import TIME, as_shown, default_folder
from fenris.ui.output import fail, warn, warn_unless_shown

OWNERS = {name: subject for subject in subjects() for name in subject.commands}
LOOKING = {name for subject in subjects() for name in subject.read_only_commands}
STORING_FLAGS = frozenset({"--make-rec", "--repair"})

SHOW_ALL_PROBLEMS = (None, "status", "sync", "doctor")  # None is the monitor
MAY_STORE = "fenris.may_store"  # a key of click's `meta`
AT_PRESENT = "--now is in the future, and this command stores things, so it runs as of the present"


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


class Fenris(click.Group):
    """The group of all commands. It turns Fenris's errors into a message and exit status 1."""

    def resolve_command(
        self, ctx: click.Context, args: list[str]
    ) -> tuple[str | None, click.Command | None, list[str]]:
        """Note whether the command may store something, before its workspace is made."""
        name, command, arguments = super().resolve_command(ctx, args)
        if name and command:
            ctx.meta[MAY_STORE] = not only_looks(name, command, arguments)
        return name, command, arguments

    def invoke(self, ctx: click.Context) -> None:
        try:
            super().invoke(ctx)
            damage = ctx.obj.state.known_damage()
            if damage and ctx.invoked_subcommand not in SHOW_ALL_PROBLEMS:
                warn_unless_shown(damage)
        except FenrisError as error:
            fail(str(error))
        except OSError as error:
            if error.filename is None:
                raise  # This is a closed pipe, on which click ends quietly.
            fail(f"{error.filename}: {error.strerror}; check the path and its permissions")


@click.group(
    cls=Fenris,
    commands=Commands(),
    invoke_without_command=True,
    context_settings={"help_option_names": ["-h", "--help"]},
)
@click.option(
    "--dir",
    "folder",
    envvar="FENRIS_DIR",
    type=click.Path(file_okay=False, readable=False, path_type=Path),
    metavar="DIR",
    help="The workspace. Default: $FENRIS_DIR, else your data folder.",
)
@click.option(
    "--now",
    envvar="FENRIS_NOW",
    type=TIME,
    help="Run as of this moment. Nothing is sampled or sent, and no future time is stored.",
)
@click.version_option(__version__, message="fenris %(version)s")
@click.pass_context
def fenris(ctx: click.Context, folder: Path | None, now: datetime | None) -> None:
    """How long your SSDs will last, and whether the advice you get is followed and pays.

    With no command, opens the monitor. `fenris demo` shows it on generated data.
    """
    as_of = now.replace(microsecond=0) if now else None
    ctx.obj = Workspace(folder or default_folder(), as_of)
    if ctx.obj.is_ahead and ctx.meta.get(MAY_STORE):
        warn(AT_PRESENT)
        ctx.obj.as_of = ctx.obj.latest_past()
    ctx.with_resource(showing(as_shown(ctx.obj)))
    if ctx.invoked_subcommand is None:
        from fenris.app.status import open_monitor

        open_monitor(ctx)
