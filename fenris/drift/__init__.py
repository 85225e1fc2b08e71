"""Drift: the detectors that notice when a model, a habit or a subject changes."""

from fenris.core.subjects import Subject

SUBJECT = Subject(
    __name__,
    load="section:load",
    read="section:read",
    annexes=("panel:DriftAlerts",),
    questions="questions:questions",
    steps="sync:STEPS",
    status="json:status",
)
