"""The JSON of `fenris status` and `fenris analyze`."""

from fenris.core.times import iso
from fenris.drift.detectors.model import MODEL
from fenris.drift.json import accuracy_document, lift_document, model_document
from fenris.drives.json import drive_document, hard_disk_document, outcome_document
from fenris.drives.section import Report
from fenris.ui.json import SCHEMA, Json, notices_and_problems
from fenris.value.json import analysed_door_document, door_document


def status_document(report: Report) -> Json:
    accuracy = report.drift[MODEL]
    return {
        "schema": SCHEMA,
        "now": iso(report.now),
        "demo": report.settings.demo,
        "drives": [drive_document(drive) for drive in report.drives],
        "hard_disks": [hard_disk_document(disk) for disk in report.hard_disks],
        "writers": [writer._asdict() for writer in report.writers.top],
        "doors": [door_document(door, report) for door in report.doors],
        "meta_unlocked": report.unlock.unlocked,
        "outcomes": [outcome_document(found) for found in report.outcomes],
        "model_drift": [model_document(model) for model in accuracy.models] if accuracy else [],
        "lift": lift_document(report),
        "alerts": [{"id": a.id, "kind": a.kind, "text": a.text} for a in report.alerts if a.id],
        "conditions": [found._asdict() for found in report.conditions],
        **notices_and_problems(report),
    }


def analysis_document(report: Report) -> Json:
    return {
        "schema": SCHEMA,
        "doors": [analysed_door_document(door) for door in report.doors],
        **accuracy_document(report.drift[MODEL]),
        "lift": lift_document(report),
        **notices_and_problems(report),
    }
