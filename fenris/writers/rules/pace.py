"""Turning ticks into a pace: who writes now, and how much that comes to if they keep it up."""

from collections import deque
from collections.abc import Callable, Sequence
from typing import NamedTuple

from fenris.core.figures import MB
from fenris.writers.rules.shares import UNATTRIBUTED
from fenris.writers.rules.tick import DriveWrites, File, ProgramWrites, Tick, collapsed

WINDOW_SECONDS = 180
# A file system commits about every 5 s, so a rate "now" over one short tick would only flicker.
NOW_SECONDS = 5.5
GRAPH_TICKS = 300
FILES_KEPT = 12
QUIET_KEPT = 30
# A drive lags behind its programs and adds file system metadata, so a smaller gap is noise.
UNATTRIBUTED_SHARE = 0.25
UNATTRIBUTED_BYTES = MB
# An unbroken run that holds this share of a program's bytes is its pace, whatever came before.
RUN_SHARE = 0.9
OVERTAKING_FACTOR = 2
# Any program writes a little as it starts, which over its first seconds would be gigabytes a day.
EARLY_BYTES = 5 * MB
EARLY_SECONDS = 30
STEADY_SECONDS = 4.5  # so that five seconds of ticks are enough
STEADY_SHARE = 0.5  # of a drive's pace
BURST_SHARE = 0.5  # of a program's bytes, in one tick


class WriterPace(NamedTuple):
    """The pace of one program on one drive. Rates are in bytes a second."""

    name: str
    drive: str | None
    now: float = 0
    kept_up: float = 0
    seconds: float = 0  # the time over which `kept_up` is the mean
    bytes: int = 0  # in the window
    since_boot: int | None = None
    estimated: bool = True
    files: tuple[File, ...] = ()
    pids: tuple[int, ...] = ()
    calls_a_second: float = 0
    age: float | None = None
    folder: str | None = None
    is_early: bool = False  # too little is seen yet for `kept_up` to be shown as a pace

    @property
    def key(self) -> str:
        return f"{self.drive or ''} {self.name}"

    @property
    def least_kept_up(self) -> float:
        """The least that `kept_up` can be once it is no longer early, even with no more writes."""
        return self.bytes / EARLY_SECONDS if self.is_early else self.kept_up


class DrivePace(NamedTuple):
    """The pace of one drive. Rates are in bytes a second."""

    device: str
    name: str
    rates: tuple[float, ...]  # of each tick, oldest first
    now: float
    kept_up: float
    bytes: int  # in the window
    since_boot: int
    early_bytes: int | None = None  # all that is seen, while that is too little for a pace


class Pace(NamedTuple):
    """Everything that the live panel shows after one tick."""

    seconds: float  # how much of the window has been watched
    uptime: float
    drives: tuple[DrivePace, ...]
    writers: tuple[WriterPace, ...]  # the busiest first


class _Span(NamedTuple):
    """A stretch of time, in seconds since the watching began."""

    start: float
    end: float

    @property
    def seconds(self) -> float:
        return self.end - self.start

    def is_early_for(self, amount: int) -> bool:
        return 0 < amount < EARLY_BYTES and self.seconds < EARLY_SECONDS

    def mean(self, amount: float) -> float:
        return max(0, amount) / self.seconds if self.seconds > 0 else 0


class _Series:
    """Amounts in order of time, each with the end of its tick, and their running total."""

    def __init__(self) -> None:
        self._amounts: deque[tuple[float, int]] = deque()
        self.total = 0

    def add(self, end: float, amount: int) -> None:
        if amount:
            self._amounts.append((end, amount))
            self.total += amount

    def forget_until(self, moment: float) -> None:
        while self._amounts and self._amounts[0][0] <= moment:
            _, amount = self._amounts.popleft()
            self.total -= amount

    def has_burst(self) -> bool:
        return any(amount > BURST_SHARE * self.total for _, amount in self._amounts)

    def since(self, moment: float) -> int:
        total = 0
        for end, amount in reversed(self._amounts):
            if end <= moment:
                break
            total += amount
        return total


class _Changed(NamedTuple):
    file: File
    at: float


class _Program:
    """One program's recent ticks on one drive."""

    def __init__(self, first: ProgramWrites) -> None:
        self.latest = first
        self.written = _Series()
        self.calls = _Series()
        self.files: dict[str, _Changed] = {}  # by path
        self._began = 0.0  # when its process started, which may be before the watching
        self._run = _Span(0, 0)  # its newest ticks with no quiet one between them
        self._is_steady = False

    def add(self, writes: ProgramWrites, tick: _Span) -> None:
        if not self.written.total and writes.age is not None:
            self._began = min(tick.start, tick.end - writes.age)
        self._run = _Span(self._run.start if self._run.end == tick.start else tick.start, tick.end)
        was_steady = self._is_steady and self.written.total > 0
        self.latest = writes
        self.written.add(tick.end, writes.bytes)
        self.calls.add(tick.end, writes.calls)
        is_long_run = self._run.seconds >= STEADY_SECONDS
        self._is_steady = was_steady or (is_long_run and not self.written.has_burst())
        for file in writes.files:
            known = self.files.get(file.path)
            is_likely = file.likely and (known is None or known.file.likely)
            self.files[file.path] = _Changed(file._replace(likely=is_likely), tick.end)

    def forget_until(self, moment: float) -> None:
        self.written.forget_until(moment)
        self.calls.forget_until(moment)
        recent = [changed for changed in self.files.values() if changed.at > moment]
        kept = set(sorted(recent, key=lambda changed: -changed.at)[:FILES_KEPT])
        self.files = {path: changed for path, changed in self.files.items() if changed in kept}

    def pace(self, window: _Span, recent: _Span) -> WriterPace:
        latest, own = self.latest, self._own_time(window)
        recent = _Span(max(recent.start, own.start), recent.end)
        # What changes now comes first; among equals the order stays, so that a row holds still.
        files = sorted(self.files.values(), key=lambda s: (s.at <= recent.start, s.file.likely))
        return WriterPace(
            name=latest.name,
            drive=latest.drive,
            now=recent.mean(self.written.since(recent.start)),
            kept_up=own.mean(self.written.since(own.start)),
            seconds=own.seconds,
            bytes=max(0, self.written.total),
            since_boot=latest.since_boot,
            estimated=latest.estimated,
            files=tuple(collapsed(changed.file for changed in files)),
            pids=latest.pids,
            calls_a_second=own.mean(self.calls.since(own.start)),
            age=None if latest.age is None else latest.age + window.end - self._run.end,
            folder=latest.folder,
            is_early=not self._is_steady and own.is_early_for(self.written.total),
        )

    def _own_time(self, window: _Span) -> _Span:
        """Return the window without the time before the program started, or began to write."""
        start, run = max(window.start, self._began), self._run
        is_running = run.end == window.end and run.seconds >= NOW_SECONDS
        if is_running and self.written.since(run.start) >= RUN_SHARE * self.written.total:
            start = max(start, run.start)
        return _Span(start, window.end)


class Window:
    """A sliding window over the newest ticks, three minutes long by default."""

    def __init__(self, seconds: float = WINDOW_SECONDS) -> None:
        self._seconds = seconds
        self._clock = 0.0
        self._starts: deque[float] = deque()  # of the ticks in the window
        self._drives: dict[str, _Series] = {}
        self._rates: dict[str, deque[float]] = {}
        self._programs: dict[tuple[str, str | None], _Program] = {}  # by name and drive

    def add(self, tick: Tick) -> Pace:
        """Take in a tick, forget those that have left the window, and return the new pace."""
        start = self._clock
        self._clock += tick.seconds
        self._starts.append(start)
        while len(self._starts) > 1 and self._starts[1] <= self._clock - self._seconds:
            self._starts.popleft()
        window = _Span(self._starts[0], self._clock)
        earlier = (at for at in reversed(self._starts) if at <= self._clock - NOW_SECONDS)
        recent = _Span(next(earlier, window.start), self._clock)

        for writes in tick.programs:
            self._program(writes).add(writes, _Span(start, self._clock))
        for program in self._programs.values():
            program.forget_until(window.start)
        self._forget_the_quiet()
        writers = [program.pace(window, recent) for program in self._programs.values()]

        self._drives = {device: self._drives.get(device, _Series()) for device in tick.drives}
        drives = [self._drive(*each, tick.seconds, window, recent) for each in tick.drives.items()]
        writers += filter(None, [_unattributed(drive, writers, window) for drive in drives])
        drives = [_with_programs(drive, writers, window) for drive in drives]
        writers.sort(key=lambda writer: (-writer.bytes, -(writer.since_boot or 0), writer.name))
        return Pace(window.seconds, tick.uptime, tuple(drives), tuple(writers))

    def _program(self, writes: ProgramWrites) -> _Program:
        key = writes.name, writes.drive
        if key not in self._programs:
            # What it wrote before its files showed its drive went to that drive too.
            self._programs[key] = self._programs.pop((writes.name, None), _Program(writes))
        return self._programs[key]

    def _forget_the_quiet(self) -> None:
        quiet = [key for key, program in self._programs.items() if program.written.total <= 0]
        quiet.sort(key=lambda key: -self._programs[key].latest.since_boot)
        for key in quiet[QUIET_KEPT:]:
            del self._programs[key]

    def _drive(
        self, device: str, writes: DriveWrites, seconds: float, window: _Span, recent: _Span
    ) -> DrivePace:
        written = self._drives[device]
        rates = self._rates.setdefault(device, deque(maxlen=GRAPH_TICKS))
        written.add(window.end, writes.bytes)
        written.forget_until(window.start)
        if seconds:
            rates.append(writes.bytes / seconds)
        return DrivePace(
            device=device,
            name=writes.name,
            rates=tuple(rates),
            now=recent.mean(written.since(recent.start)),
            kept_up=window.mean(written.total),
            bytes=written.total,
            since_boot=writes.since_boot,
        )


def _with_programs(drive: DrivePace, writers: list[WriterPace], window: _Span) -> DrivePace:
    """Raise the drive's pace to its programs', whose writes can wait 30 seconds in memory."""
    theirs = [writer for writer in writers if writer.drive == drive.device]
    paced = sum(writer.kept_up for writer in theirs if not writer.is_early)
    early = window.mean(sum(writer.bytes for writer in theirs if writer.is_early))
    kept_up = max(drive.kept_up, paced + early)
    seen = max(drive.bytes, sum(writer.bytes for writer in theirs))
    is_early = window.is_early_for(seen) and paced < STEADY_SHARE * kept_up
    return drive._replace(kept_up=kept_up, early_bytes=seen if is_early else None)


def _unattributed(drive: DrivePace, writers: list[WriterPace], window: _Span) -> WriterPace | None:
    """Return a row for the bytes of a drive that no program explains, if there are enough."""
    theirs = [writer for writer in writers if writer.drive in (drive.device, None)]
    rest = drive.bytes - sum(writer.bytes for writer in theirs)
    if rest < max(UNATTRIBUTED_BYTES, UNATTRIBUTED_SHARE * drive.bytes):
        return None
    now = max(0, drive.now - sum(writer.now for writer in theirs))
    return WriterPace(
        name=UNATTRIBUTED,
        drive=drive.device,
        now=now,
        kept_up=window.mean(rest),
        seconds=window.seconds,
        bytes=rest,
        is_early=window.is_early_for(rest),
    )


def steady_order(
    before: Sequence[str], writers: Sequence[WriterPace], figure: Callable[[WriterPace], float]
) -> list[WriterPace]:
    """Order the writers as the keys in `before` were, with new ones placed by their figure.

    A row moves up only past rows whose figure it has doubled, so that the table holds still
    enough to be read.
    """
    places = {key: place for place, key in enumerate(before)}
    by_figure = sorted(writers, key=figure, reverse=True)
    ordered: list[WriterPace] = []
    for writer in sorted(by_figure, key=lambda each: places.get(each.key, len(places))):
        factor = OVERTAKING_FACTOR if writer.key in places else 1
        place = len(ordered)
        while place and figure(writer) > factor * figure(ordered[place - 1]):
            place -= 1
        ordered.insert(place, writer)
    return ordered
