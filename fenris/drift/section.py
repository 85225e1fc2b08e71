"""The drift detectors. A new one is a module here, and a row of DETECTORS."""

from typing import Any

from fenris.core.context import Context
from fenris.core.result import Result, combined
from fenris.drift.detectors.caution import CAUTION
from fenris.drift.detectors.corpus import CORPUS
from fenris.drift.detectors.detector import Detector, DriftFindings, Inputs
from fenris.drift.detectors.model import MODEL
from fenris.drift.detectors.preference import PREFERENCE

DETECTORS: tuple[Detector[Any], ...] = (MODEL, PREFERENCE, CORPUS, CAUTION)


def read_drift(context: Context, inputs: Inputs) -> Result[DriftFindings]:
    results = {detector.name: detector.measure(context, inputs) for detector in DETECTORS}
    found = DriftFindings({name: result.value for name, result in results.items()})
    return combined(context.section("drift", found, lambda: found), results.values())
