"""The drift detectors. A new one is a module here, and a row of DETECTORS."""

from collections.abc import Mapping
from dataclasses import dataclass
from functools import partial
from typing import Any, cast

from fenris.alerts.store import StoredAlerts
from fenris.core.conditions import Condition
from fenris.core.context import Context, Loading
from fenris.core.report import Section
from fenris.core.result import Result, T, combined
from fenris.core.state.damage import or_else
from fenris.core.state.database import Connection, recall
from fenris.core.times import seconds
from fenris.drift.detectors.caution import CAUTION
from fenris.drift.detectors.corpus import CORPUS
from fenris.drift.detectors.detector import Detector, StoredCorpora
from fenris.drift.detectors.model import MODEL
from fenris.drift.detectors.preference import PREFERENCE

DETECTORS: tuple[Detector[Any], ...] = (MODEL, PREFERENCE, CORPUS, CAUTION)


@dataclass(frozen=True, kw_only=True)
class DriftSection(Section):
    """What each detector has found."""

    findings: Mapping[str, object]  # by the detector's name

    def __getitem__(self, detector: Detector[T]) -> T:
        return cast(T, self.findings[detector.name])


def load(db: Connection, loading: Loading) -> StoredCorpora:
    return StoredCorpora(or_else(db, partial(recall, db, "corpora"), None))


def read(context: Context) -> Result[DriftSection]:
    results = {detector.name: detector.measure(context) for detector in DETECTORS}
    findings = {name: result.value for name, result in results.items()}
    open_alerts = context[StoredAlerts].open
    begun = {key: alert for key, alert in open_alerts.items() if alert.at <= seconds(context.now)}

    def raised() -> tuple[Condition, ...]:
        return tuple(c for each in DETECTORS for c in each.conditions(findings[each.name], begun))

    conditions = context.memoized("conditions of drift", (findings, begun), raised)
    return combined(
        DriftSection(
            basis=context.basis, now=context.now, findings=findings, conditions=conditions
        ),
        results.values(),
    )
