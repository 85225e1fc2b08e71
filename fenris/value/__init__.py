"""Value: whether a door's advice is followed and pays, and the weights of its signals."""

from fenris.core.subjects import Subject

SUBJECT = Subject(
    __name__,
    load="section:load",
    read="section:read",
    annexes=("annex:DoorAlerts",),
    status="json:status",
    keys=("keys:WeightKeys",),
    commands={"weights": "commands:weights", "history": "history_command:history"},
    read_only_commands=("weights", "weights history", "history"),
)
