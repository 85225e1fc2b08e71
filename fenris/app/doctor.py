"""What `fenris doctor` and `fenris collect` print."""

from collections.abc import Iterator
from dataclasses import replace
from typing import TYPE_CHECKING

from fenris.app import overview
from fenris.app.table_accounts import table_blocks
from fenris.core.extras import install_command
from fenris.core.report import Report
from fenris.core.shell import runnable
from fenris.core.state.damage import DAMAGED
from fenris.core.text import some
from fenris.drives.drive import Drive
from fenris.drives.machine.platform import Timer, TimerState
from fenris.drives.section import PAUSED, DrivesSection
from fenris.drives.views.doctor import sample_lines
from fenris.recs.views.doctor import door_lines
from fenris.ui.document import Block, Heading, Line, Prose, Span, Tone, bullet, line, muted, strong
from fenris.value.section import ValueSection
from fenris.writers.rules.shares import BlindSpot

if TYPE_CHECKING:
    from fenris.app.diagnosis import Diagnosis
    from fenris.service.faults import Fault

NO_TIMER = "not installed, so history grows only while a monitor is open: `fenris service install`"
EXTRAS = {"postgres": "doors and tables in PostgreSQL", "embed": "embedding a corpus"}


def doctor_blocks(report: Report, found: "Diagnosis") -> Iterator[Block]:
    yield Heading("Workspace")
    yield line(report.root)
    if not found.state_is_sound:
        yield line(Span(f"state.db: {DAMAGED}", Tone.BAD))
    for reason, names in found.other_files.items():
        yield line(f"not read: {some(names)}", muted(f" ({reason})"), hang=2)
    yield Heading("Drives")
    yield from _this_machine(found)
    sampled = {(each.host, each.path) for each in found.scan.samples} if found.scan else set()
    every = *report[DrivesSection].ssds, *report[DrivesSection].hard_disks
    yield from (_other_drive(d) for d in every if (d.host, d.path) not in sampled)
    yield Heading("Service")
    yield from (_timer(timer, state, report.root) for timer, state in found.timers.items())
    if not found.timers:
        yield line(NO_TIMER)
    yield Heading("Doors")
    yield from door_lines(report[ValueSection].doors, found.passed_over)
    yield from table_blocks(report)
    if found.missing_extras:
        yield Heading("Extras that are not installed")
    for extra in found.missing_extras:
        yield line(strong(extra), f", for {EXTRAS[extra]}:", hang=2)
        yield _command(install_command(extra))
    yield from _problems(report, found)


def _problems(report: Report, found: "Diagnosis") -> Iterator[Block]:
    if found.faults:
        yield Heading("Problems with the service")
        yield from (block for fault in found.faults for block in _fault(fault))
    # A pause is among the faults.
    report = replace(report, notices=tuple(text for text in report.notices if text != PAUSED))
    if report.notices or report.problems:
        yield from overview.problems(report).blocks
    elif not found.faults and found.state_is_sound:
        yield Heading("Problems")
        yield from overview.problems(report).blocks


def _fault(fault: "Fault") -> Iterator[Block]:
    yield bullet(fault.cause, mark="!", tone=Tone.WARN)
    yield from (line(muted(f"  > {text}"), hang=4) for text in fault.log)
    yield line(f"  {fault.remedy}:", hang=2)
    yield from map(_command, fault.commands)


def _command(text: str) -> Block:
    return Prose(f"    {runnable(text)}")  # never wrapped, so that it can be pasted


def _this_machine(found: "Diagnosis") -> Iterator[Block]:
    if (scan := found.scan) is None:
        yield line(muted("this machine's drives are not sampled: drives.sample, --now or the demo"))
        return
    yield from (each for sample in scan.samples for each in sample_lines(sample))
    for path, why in scan.passed_over.items():
        yield line(strong(path), f": {why}", hang=2)
    for path, why in scan.resting.items():
        name = f"{path} {scan.disks[path].model}" if path in scan.disks else path
        yield line(muted(f"{name}: a hard disk; {why}"), hang=2)
    if scan.samples:
        yield from _blind_spot_lines(found.blind_spot)
    else:
        yield line("no SSD answers here; `fenris import` loads saved smartctl reports")


def _blind_spot_lines(spot: BlindSpot) -> Iterator[Block]:
    remedy = f". {spot.remedy}" if spot.remedy else None
    yield line(muted(f"unattributed writes: {spot.cause}"), remedy, hang=2)
    yield from map(_command, spot.commands)


def _other_drive(drive: Drive) -> Line:
    source = f"removed; it was from {drive.source}" if drive.retired else f"from {drive.source}"
    advice = f"; {drive.advice}" if drive.advice else None
    return line(strong(drive.title), muted(f" ({drive.id})"), f": {source}", advice, hang=2)


def _timer(timer: Timer, state: TimerState, root: str) -> Line:
    status = Span("active", Tone.GOOD) if state.is_active else Span("not running", Tone.WARN)
    if state.unknown_because:
        status = Span("installed, and its state is not known", Tone.WARN)
    is_elsewhere = timer.workspace and str(timer.workspace) != root
    return line(
        f"the {timer.kind} timer is ",
        status,
        f"; it is for another workspace, {timer.workspace}" if is_elsewhere else None,
        muted(f"; it last ran well on {state.last_success}") if state.last_success else None,
        Span("; its last run failed", Tone.BAD) if state.failure else None,
        hang=2,
    )
