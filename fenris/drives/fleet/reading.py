"""Reading a fleet's new scrapes, and saying which of its drives gave no reading."""

from collections.abc import Sequence

from fenris.alerts.receivers import digest
from fenris.core.figures import count
from fenris.core.problems import FenrisError
from fenris.core.secrets import secret
from fenris.core.state.database import recall, remember
from fenris.core.text import one_line, some
from fenris.core.times import seconds
from fenris.drives.fleet import prometheus_url, scrapes
from fenris.drives.fleet.prometheus import FINE_STEP, Labels, Prometheus, spans
from fenris.drives.fleet.prometheus_url import PrometheusUrl
from fenris.drives.fleet.recording import FleetRecorder
from fenris.drives.fleet.samples import samples_of
from fenris.drives.recording import recording
from fenris.engine.sync import SyncRun

NO_SERIES = (
    "Prometheus at {} has no smartctl_device series from the last hour; check on its Targets page "
    "that it scrapes smartctl_exporter (port 9633), and that the exporter runs as root"
)
NO_VALUES = (
    "smartctl_exporter sends no SMART values for {}; for a RAID volume, have it read the drives "
    "behind that, or leave the device out with its --smartctl.device-exclude"
)
CLASH = (
    "Prometheus has the same labels for {}, so their values can't be told apart; "
    "give each machine an instance label of its own"
)
NO_IDS = (
    "Prometheus has SMART attributes with no attribute_id for {}, so they can't be read; "
    "keep that label in its metric_relabel_configs"
)
FROZEN = (
    "smartctl_exporter has repeated one report of {} for over 2 days, as it does when a drive "
    "sleeps or no longer answers; its log says which"
)
WARNED = 'Prometheus warned "{}", so some readings may be missing; see its log'


def read_new(run: SyncRun, setting: str) -> dict[str, str] | None:
    """Store the new scrapes. Return the notices that now hold, or None if nothing was due."""
    try:
        url = prometheus_url.parse(secret(setting, run.workspace.root))
    except FenrisError as error:
        raise FenrisError(f"drives.prometheus: {error}") from None
    read = _FleetRead(run, url)
    due = read.due()
    if not due:
        return None
    try:
        for times in run.progress("Prometheus", len(due), due):
            read.take(times)
        # An exporter that has just been set up need not wait for the next full hour.
        if not read.has_series:
            read.take(range(read.now, read.now + 1, FINE_STEP), moves_cursor=False)
    finally:
        if read.added:
            run.note_change(f"read {count(read.added, 'reading')} from Prometheus")
    return read.trouble()


class _FleetRead:
    """One pass over the times that are due, which collects what to warn of."""

    def __init__(self, run: SyncRun, url: PrometheusUrl) -> None:
        self._run, self._server = run, Prometheus(url)
        # This key holds the time up to which this server has been read.
        self._cursor = f"fleet {digest(url.origin + url.path)}"
        self.now = seconds(run.workspace.latest_past())
        self.added = 0
        # These five describe the newest time that was asked about.
        self.has_series = False
        self._unreadable: list[Labels] = []
        self._clashing: list[Labels] = []
        self._without_ids: list[Labels] = []
        self._frozen: list[Labels] = []

    def due(self) -> list[range]:
        with self._run.workspace.state.writing() as db:
            return list(spans(recall(db, self._cursor), self.now))

    def take(self, times: range, *, moves_cursor: bool = True) -> None:
        """Fetch and store the scrapes at these times."""
        scraped, self._clashing = scrapes.read(self._server, times)
        newest = times[-1] if self._clashing else max((each.at for each in scraped), default=None)
        self.has_series, self._unreadable, self._frozen = newest == times[-1], [], []
        self._without_ids = [
            each.labels for each in scraped if each.lacks_attribute_ids and each.at == times[-1]
        ]
        if newest is None:
            return
        found, unreadable = samples_of(scraped)  # slow, so not under the lock
        with self._run.workspace.state.writing() as db, recording(db, self.now) as recorder:
            fleet = FleetRecorder(db, recorder, self.now)
            fleet.record(found)
            if moves_cursor:
                remember(db, self._cursor, newest)
        self.added += fleet.added
        self._unreadable = [each.labels for each in unreadable if each.at == times[-1]]
        self._frozen = [each.labels for each in fleet.frozen if each.at == times[-1]]
        for text in fleet.corrections:
            self._run.note_change(text)

    def trouble(self) -> dict[str, str]:
        """Return the text of each notice that holds, by its key."""
        subjects = {
            "no series": (NO_SERIES, None if self.has_series else self._server.origin),
            "no values": (NO_VALUES, _named(self._unreadable)),
            "clash": (CLASH, _named(self._clashing)),
            "no ids": (NO_IDS, _named(self._without_ids)),
            "frozen": (FROZEN, _named(self._frozen)),
            "warning": (WARNED, self._server.warning),
        }
        return {key: text.format(subject) for key, (text, subject) in subjects.items() if subject}


def _named(drives: Sequence[Labels]) -> str:
    return some(sorted(set(map(_name, drives))))


def _name(labels: Labels) -> str:
    drive = " ".join(filter(None, (labels.get("model_name"), labels.get("serial_number"))))
    place = " on ".join(filter(None, (labels.get("device"), labels.get("instance"))))
    return one_line(f"{drive} ({place})" if drive else place)
