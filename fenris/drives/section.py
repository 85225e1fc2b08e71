"""The Report and its sections: all that the screen, the text and the JSON are made from."""

from collections.abc import Mapping, Sequence
from datetime import datetime
from enum import StrEnum, auto
from fractions import Fraction
from itertools import takewhile
from typing import TYPE_CHECKING, NamedTuple

from fenris.advice.rules.savings import Saving
from fenris.alerts.unsent import Unsent
from fenris.core.problems import Problem
from fenris.core.settings import Settings
from fenris.core.system import IS_LINUX
from fenris.core.times import DAY
from fenris.core.workspace import DoorSpec
from fenris.drift.rules.composite import Composite
from fenris.drives.origin import Source
from fenris.drives.rules.confidence import Fact
from fenris.drives.rules.days import DayRow
from fenris.drives.rules.first_look import FirstLook, Uptime
from fenris.drives.rules.health import Symptom
from fenris.drives.rules.heat import RECENT_SECONDS
from fenris.drives.rules.history import History
from fenris.drives.rules.kind import Kind
from fenris.drives.rules.peers import Peers
from fenris.drives.rules.possible import ReportedFigure
from fenris.drives.rules.projection import Projection
from fenris.drives.rules.ranges import Range
from fenris.drives.rules.readings import Reading
from fenris.drives.rules.symptoms import SymptomFinding, Vitals, symptoms
from fenris.linux.disk_space import Space
from fenris.recs.rules.action_rate import ActionRate, RateBand, Unlock
from fenris.recs.rules.rec import Rec
from fenris.review.rules.cross_door import CrossDoorAdvice
from fenris.value.rules.answers import ProposalAnswer
from fenris.value.rules.proposals import Proposal, Revert
from fenris.value.rules.value import Signal, Trade, Value
from fenris.writers.rules.shares import BlindSpot
from fenris.writers.store import Writers

if TYPE_CHECKING:
    from fenris.advice.rules.fixes import Fix
    from fenris.drift.detectors.detector import DriftFindings
    from fenris.recs.rows.rows import RecRow, Rows
    from fenris.recs.rules.hypotheses import Hypothesis
    from fenris.recs.rules.merge import Agreement, MergedState
    from fenris.tables.accounts import Account

SHORT_LIFESPAN_DAYS = 365
LOCAL_SOURCES = (Source.SMARTCTL, Source.SERVICE, Source.UDISKS, Source.KERNEL)
DOOR_SUBJECTS, MODEL_SUBJECTS = "door/", "predictions/"  # how their alerts' subjects start


class Drive(NamedTuple):
    id: str
    name: str
    title: str  # how people tell it from the others
    model: str | None
    serial: str | None
    host: str | None
    path: str | None
    capacity: int | None
    rating_key: str
    source: Source
    advice: str | None
    projection: Projection
    readings: Sequence[Reading] = ()  # thinned
    rows: Sequence[DayRow] = ()  # if a day file is among its sources, the days of all of them
    files: tuple[str, ...] = ()  # the paths of the day files that add to its history
    impossible: Mapping[ReportedFigure, int] = {}  # figures that were given, and are not believed
    power_on_hours: int | None = None
    number: int | None = None  # in the state database
    writers: Writers = Writers()
    retired: bool = False  # sampled here, and since replaced or removed
    space: Space | None = None  # at its newest reading
    mount_points: tuple[str, ...] = ()  # likewise
    mark: str | None = None  # if another has its name: the end of its serial, as far as it differs
    firmware: str | None = None
    temperature_limit: int | None = None  # its own
    spins: bool = False
    power_cycles: int | None = None
    uptime: Uptime | None = None  # of its machine, at its newest reading
    missing_since: int | None = None  # built in, and gone with no word from the user
    kind: Kind = Kind()
    range: Range | None = None  # of the headline rate and lifespan
    first_look: FirstLook | None = None
    peers: Peers | None = None

    @property
    def history(self) -> History:
        return self.projection.evidence.history

    @property
    def vitals(self) -> Vitals:
        return Vitals(
            history=self.history,
            model=self.model,
            firmware=self.firmware,
            power_on_hours=self.power_on_hours,
            own_limit=self.temperature_limit,
            spins=self.spins,
        )

    @property
    def symptoms(self) -> dict[Symptom, SymptomFinding]:
        return symptoms(self.vitals)

    @property
    def is_healthy(self) -> bool:
        """It is there, its newest day's readings hold its own verdict, and nothing is wrong."""
        recent = [entry.health for entry in self.history.health[-1:]]
        if self.is_read_last:
            oldest = self.readings[-1].at - DAY
            newest = takewhile(lambda reading: reading.at >= oldest, reversed(self.readings))
            recent = [reading.health for reading in newest]
        is_checked = any(h.failing is not None or h.critical_warning is not None for h in recent)
        return is_checked and not self.retired and not self.is_silent and not self.symptoms

    @property
    def is_read_last(self) -> bool:
        """Its newest data is a reading, and not a day file's row."""
        return bool(self.readings) and self.readings[-1].at == self.history.newest

    @property
    def is_silent(self) -> bool:
        """It is another machine's, and that has stopped sending news of it."""
        return self.is_remote and Fact.STALE in self.projection.facts

    @property
    def is_remote(self) -> bool:
        is_sent = self.source in (Source.DAY_FILE, Source.PROMETHEUS) or bool(self.files)
        return is_sent and self.source not in LOCAL_SOURCES and self.host is not None

    @property
    def is_local(self) -> bool:
        return self.source in LOCAL_SOURCES and not self.retired

    @property
    def is_short_lived(self) -> bool:
        days = self.projection.lifespan_days
        return self.history.is_warm and days is not None and days < SHORT_LIFESPAN_DAYS

    @property
    def since_boot(self) -> int | None:
        return self.readings[-1].boot_bytes if self.readings and self.readings[-1].boot else None

    @property
    def boot_rate(self) -> Fraction | None:
        """Bytes a day, over the time that the machine has been awake since it booted."""
        if self.since_boot is None or not self.readings[-1].awake_seconds:
            return None
        return Fraction(self.since_boot * DAY, self.readings[-1].awake_seconds)

    @property
    def temperature(self) -> int | None:
        """The newest, unless later readings have given none for a day."""
        if self.rows and not self.is_read_last:
            return self.rows[-1].temperature
        oldest = (self.history.newest or 0) - RECENT_SECONDS
        return next(
            (t.celsius for t in reversed(self.history.temperatures) if t.at >= oldest), None
        )


class Pair(NamedTuple):
    """A rec of a database door. `merged` is set where it has both a file and a row."""

    file: Rec | None
    row: "RecRow | None"
    agreed: "Agreement"
    merged: "MergedState | None"


class Pairing(NamedTuple):
    """How a door stands with its table."""

    rows: "Rows | None"  # None while the table can't be read
    pairs: dict[str, Pair]  # by rec id
    trouble: str | None
    ahead: int = 0  # files that hold more than their rows, on first contact

    @property
    def is_writable(self) -> bool:
        """Rows of several owners may not all be this user's to decide."""
        return self.rows is not None and self.rows.owners <= 1


class Door(NamedTuple):
    spec: DoorSpec
    recs: tuple[Rec, ...]
    recorded: tuple[Rec, ...]  # with all that came after `--now`, which a write must respect
    pairing: Pairing | None
    waiting: tuple[Rec, ...]
    snoozed: tuple[Rec, ...]
    rate: ActionRate
    value: Value | None
    signals: tuple[Signal, ...]
    weights: dict[str, float]
    proposals: tuple[Proposal, ...]
    answers: tuple[ProposalAnswer, ...]  # to its proposals, oldest first
    reverts: tuple[Revert, ...]  # those that could be made, the newest approval's first
    composite: Composite

    @property
    def name(self) -> str:
        return self.spec.name

    @property
    def total_value(self) -> float | None:
        return self.value.total if self.value else None

    @property
    def diverges(self) -> bool:
        """Its advice is followed, and following it loses."""
        return self.rate.band is RateBand.GREEN and self.value is not None and self.value.is_loss


class Queue(NamedTuple):
    recs: tuple[Rec, ...]
    folded: tuple[Rec, ...]  # open, but older than their door's window

    @property
    def open(self) -> int:
        return len(self.recs) + len(self.folded)


class CrossDoor(NamedTuple):
    advice: CrossDoorAdvice
    evidence: tuple[str, ...]  # a sentence for each of its concerns


class Lifespans(NamedTuple):
    """A drive's, in days: without a fix, and with it."""

    before: Fraction
    after: Fraction

    @property
    def gained(self) -> Fraction:
        return self.after - self.before


class NoDrive(NamedTuple):
    """For a rec about a program whose drive is not known."""

    id: None = None


class AdviceOutcome(NamedTuple):
    """What acting on a storage rec bought."""

    rec: Rec
    drive: Drive | NoDrive
    saving: Saving | None  # the drive's for a rise, else the program's; None until it is final
    left_alone: tuple[Saving, ...]
    fix: "Fix | None" = None  # where the rec names a program
    lifespans: Lifespans | None = None


class AlertKind(StrEnum):
    DRIVE_HEALTH = auto()
    SHORT_LIFESPAN = auto()
    STALE_DRIVE = auto()
    MISSING_DRIVE = auto()
    DIVERGENCE = auto()
    RED_BAND = auto()
    PREFERENCE_DRIFT = auto()
    MODEL_DRIFT = auto()
    EMBEDDING_SHIFT = auto()
    SILENT_FEED = auto()


class Condition(NamedTuple):
    """A cause for alert that holds now."""

    kind: AlertKind
    subject: str
    text: str
    id: int | None = None  # once it is stored
    acknowledged: bool = False


def drive_subject(drive: Drive) -> str:
    return f"drive/{drive.id}/"


def door_subject(door: str) -> str:
    return f"{DOOR_SUBJECTS}{door}/"


def door_condition(kind: AlertKind, door: str, text: str) -> Condition:
    return Condition(kind, door_subject(door), f"{door}: {text}")


class Unreadable(NamedTuple):
    """Input that can't be read just now. An alert that rests on it neither starts nor ends."""

    everything: bool = False  # the settings, or the state database
    subjects: tuple[str, ...] = ()  # how the subjects of such alerts start

    def covers(self, subject: str) -> bool:
        return self.everything or subject.startswith(self.subjects)


class Report(NamedTuple):
    now: datetime
    valid_until: datetime
    root: str
    settings: Settings
    settings_broken: bool
    as_of: bool
    sampled_at: datetime | None
    blind_spot: BlindSpot | None  # why some writes have no writer
    writers: Writers  # this machine's, whose drive is not known
    drives: tuple[Drive, ...]  # the SSDs
    hard_disks: tuple[Drive, ...]
    doors: tuple[Door, ...]
    queue: Queue
    unlock: Unlock
    advice: CrossDoor | None  # None while locked, and when no door needs attention
    outcomes: tuple[AdviceOutcome, ...]
    trades: tuple[Trade, ...]
    recorded_trades: tuple[Trade, ...]  # with all that came after `--now`, as in Door.recorded
    hypotheses: "dict[str, Hypothesis]"
    drift: "DriftFindings"
    conditions: tuple[Condition, ...]
    unsent: tuple[Unsent, ...]
    unreadable: Unreadable
    notices: tuple[str, ...]
    problems: tuple[Problem, ...]
    accounts: "tuple[Account, ...]"  # of the tables that were read

    @property
    def recs(self) -> list[Rec]:
        return [rec for door in self.doors for rec in door.recs]

    @property
    def alerts(self) -> list[Condition]:
        return [condition for condition in self.conditions if not condition.acknowledged]

    @property
    def is_live(self) -> bool:
        """Whether a monitor has a live panel. The demo's is generated."""
        wanted = self.settings.drives.sample and not self.settings_broken
        return wanted and (self.settings.demo or (IS_LINUX and not self.as_of))

    def door(self, name: str) -> Door | None:
        return next((door for door in self.doors if door.name == name), None)

    def says_the_same(self, other: "Report") -> bool:
        at_its_time = self._replace(now=other.now, valid_until=other.valid_until)
        return at_its_time == other and self.now.date() == other.now.date()
