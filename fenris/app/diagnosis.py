"""What `fenris doctor` finds out beyond a Report. It asks the drives, and stores nothing."""

from typing import NamedTuple

from fenris.app.unused_files import other_files
from fenris.core import extras
from fenris.core.report import Report
from fenris.core.state.salvage import is_sound
from fenris.core.times import seconds
from fenris.core.workspace import Workspace
from fenris.drives.machine.current import platform_of
from fenris.drives.machine.known_models import known_models
from fenris.drives.machine.platform import Scan, Timer, TimerState
from fenris.drives.section import DrivesSection
from fenris.drives.store import drive_records
from fenris.recs.door_files import PassedOver, passed_over
from fenris.recs.section import RecsSection
from fenris.service.faults import Fault, faults
from fenris.writers.rules.shares import BlindSpot


class Diagnosis(NamedTuple):
    """What `fenris doctor` finds out beyond the Report, by asking the drives and systemd."""

    scan: Scan | None  # None where nothing may be sampled
    blind_spot: BlindSpot
    timers: dict[Timer, TimerState]
    faults: list[Fault]
    state_is_sound: bool
    missing_extras: list[str]
    passed_over: dict[str, PassedOver]  # by door
    other_files: dict[str, list[str]]  # that nothing reads, by reason


def diagnose(workspace: Workspace, report: Report) -> Diagnosis:
    may_sample = workspace.is_real(report.settings) and report.settings.drives.sample
    platform = platform_of(workspace)
    timers = {timer: platform.timer_state(timer) for timer in platform.timers()}
    state_is_sound = is_sound(workspace.state.path)
    return Diagnosis(
        scan=_scan(workspace, seconds(report.now), state_is_sound) if may_sample else None,
        blind_spot=platform.blind_spot(),
        timers=timers,
        faults=faults(timers, report[DrivesSection]),
        passed_over=passed_over(workspace, report[RecsSection]),
        state_is_sound=state_is_sound,
        other_files=other_files(workspace, report),
        missing_extras=[name for name in extras.MODULES if not extras.is_installed(name)],
    )


def _scan(workspace: Workspace, now: int, state_is_sound: bool) -> Scan:
    records = []
    if state_is_sound:
        with workspace.state.reading() as db:
            records = drive_records.load(db)
    return platform_of(workspace).scan(
        now, known_models=known_models(records, platform_of(workspace), now)
    )
