"""What the detectors add to the list of alerts."""

from collections.abc import Iterable
from dataclasses import dataclass
from functools import cached_property

from fenris.alerts.views import AlertAnnex
from fenris.core.conditions import AlertKind, Condition
from fenris.drift.section import DriftSection
from fenris.drift.views.panel import DriftItem, drift_panel
from fenris.ui.document import Meaning


@dataclass(frozen=True)
class DriftAlerts(AlertAnnex):
    """An alert of drift borrows the words and meanings of the row that raised it."""

    section: DriftSection

    def text(self, found: Condition) -> str | None:
        if row := self._rows.get((found.kind, found.subject)):
            return f"{row.summary.text}: {row.summary.verdict.text}; {row.summary.more}"
        return None

    def meanings(self, found: Condition) -> Iterable[Meaning]:
        row = self._rows.get((found.kind, found.subject))
        return row.meanings(self.section) if row else ()

    @cached_property
    def _rows(self) -> dict[tuple[AlertKind, str] | None, DriftItem]:
        items = reversed(drift_panel(self.section).items)
        return {item.summary.alert: item for item in items if isinstance(item, DriftItem)}
