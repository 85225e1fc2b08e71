"""Alerts: storing the conditions that subjects raise, and sending them."""

from fenris.core.subjects import Subject

SUBJECT = Subject(
    __name__,
    load="section:load",
    read="section:read",
    steps="sync:STEPS",
    status="json:status",
    commands={"alerts": "commands:alerts"},
    read_only_commands=("alerts",),
)
