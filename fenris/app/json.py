"""The JSON of `fenris status` and `fenris analyze`."""

from fenris.core.report import Report
from fenris.core.subjects import subjects
from fenris.core.times import iso
from fenris.drift.detectors.model import MODEL
from fenris.drift.json import accuracy_document, lift_document
from fenris.drift.section import DriftSection
from fenris.ui.json import SCHEMA, Json, notices_and_problems
from fenris.value.json import analysed_door_document
from fenris.value.section import ValueSection


def status_document(report: Report) -> Json:
    document = {"schema": SCHEMA, "now": iso(report.now), "demo": report.settings.demo}
    for subject in subjects():
        if subject.status:
            document |= subject.part(subject.status)(report.sections[subject.package])
    return document | notices_and_problems(report)


def analysis_document(report: Report) -> Json:
    return {
        "schema": SCHEMA,
        "doors": [analysed_door_document(door) for door in report[ValueSection].doors],
        **accuracy_document(report[DriftSection][MODEL]),
        "lift": lift_document(report[DriftSection]),
        **notices_and_problems(report),
    }
