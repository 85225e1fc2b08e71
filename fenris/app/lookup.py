"""Finding the rec, trade, door or drive that a user's words mean."""

import os
from collections.abc import Callable, Iterable, Sequence

from fenris.core.problems import FenrisError
from fenris.core.result import T
from fenris.core.text import quoted
from fenris.drives.origin import host_name
from fenris.drives.rules.identity import letters
from fenris.drives.section import Door, Drive, Report
from fenris.recs.rules.rec import Rec
from fenris.recs.store.subfolders import is_markdown
from fenris.value.rules.value import Trade, names_of

CANDIDATES_NAMED = 6


def find_rec(report: Report, typed: str) -> Rec:
    """By id, by its file's stem, by `door/id`, or by the start of any of those."""

    def names(rec: Rec) -> list[str]:
        stem = os.path.basename(rec.path or "").rpartition(".")[0]
        own = [name for name in (rec.id, rec.row_id, stem) if name]
        return own + [f"{rec.door}/{name}" for name in own] if "/" in typed else own

    tests: list[Callable[[Rec], bool]] = [
        lambda rec: typed == rec.id,
        lambda rec: typed in names(rec),
        lambda rec: any(name.startswith(typed) for name in names(rec)),
    ]
    hint = "`fenris rec list --all` shows the ids"
    for problem in report.problems:
        if os.path.basename(problem.file).startswith(typed) and is_markdown(problem.file):
            hint = str(problem)
    return only(report.recs, tests, typed, "rec", lambda rec: f"{rec.door}/{rec.id}", hint)


def find_trade(report: Report, typed: str, to_close: bool = False) -> Trade:
    """By id, or by the start of one."""
    tests: list[Callable[[Trade], bool]] = [
        lambda trade: typed == trade.id,
        lambda trade: trade.id.startswith(typed) and (trade.pnl is None or not to_close),
    ]
    if not to_close:
        hint = "`fenris trade list` shows the ids"
        return only(report.trades, tests, typed, "trade", lambda trade: trade.id, hint)
    still_open = _listed(trade.id for trade in report.trades if trade.pnl is None) or "none"
    hint = f"the open ones are: {still_open}"
    return only(report.trades, tests, typed, "open trade", lambda trade: trade.id, hint)


def recs_by_name(report: Report) -> dict[str | None, Rec]:
    """Each rec, by all that a trade may call it."""
    return {name: rec for rec in report.recs for name in names_of(rec)}


def find_drive(report: Report, typed: str) -> Drive:
    """By id, name, serial, device or model, or by any part of one."""

    def names(drive: Drive) -> list[str]:
        known = drive.id, drive.name, drive.serial, drive.model
        # `import` names a drive by its model and serial, also where a day file gives it its id.
        joined = [f"{drive.model} {drive.serial}"] if drive.model and drive.serial else []
        return [letters(name) for name in (*known, *joined) if name]

    wanted = letters(typed)
    tests: list[Callable[[Drive], bool]] = [
        lambda drive: typed == drive.id,
        lambda drive: wanted in names(drive) or drive.path in (typed, f"/dev/{typed}"),
        lambda drive: bool(wanted) and any(wanted in name for name in names(drive)),
    ]
    hint = _known("drives", (drive.id for drive in report.drives), "`fenris collect` reads them")
    return only(report.drives, tests, typed, "drive", lambda drive: drive.id, hint)


def drive_at(report: Report, device: str | None) -> Drive | None:
    """This machine's drive at a device, once it has a reading."""
    host = host_name()
    here = (d for d in report.drives if d.readings and (d.host == host or report.settings.demo))
    return next((d for d in here if device and d.path == device and not d.retired), None)


def find_door(report: Report, typed: str) -> Door:
    hint = _known("doors", (door.name for door in report.doors), "`fenris rec new` makes one")
    return only(report.doors, [lambda d: d.name == typed], typed, "door", lambda d: d.name, hint)


def only(
    items: Sequence[T],
    tests: Sequence[Callable[[T], bool]],
    typed: str,
    noun: str,
    name: Callable[[T], str],
    hint: str,
) -> T:
    """The one item that passes the strictest test that any passes."""
    for test in tests:
        found = [item for item in items if typed and test(item)]
        if len(found) == 1:
            return found[0]
        if found:
            choices = _listed(map(name, found))
            raise FenrisError(f"{quoted(typed)} fits {len(found)} {noun}s; say which: {choices}")
    raise FenrisError(f"there is no {noun} {quoted(typed)}; {hint}")


def _known(noun: str, names: Iterable[str], otherwise: str) -> str:
    listed = _listed(names)
    return f"the {noun} are {listed}" if listed else f"there are no {noun} yet: {otherwise}"


def _listed(names: Iterable[str]) -> str:
    ordered = sorted(names)
    more = ", …" if len(ordered) > CANDIDATES_NAMED else ""
    return ", ".join(ordered[:CANDIDATES_NAMED]) + more
