"""Drives: how long each will last, how far to trust that, and how healthy it is."""

from fenris.core.subjects import Subject

SUBJECT = Subject(
    __name__,
    load="stored:load",
    read="section:read",
    steps="sync:STEPS",
    status="json:status",
    keys={"keys:DriveKeys": ("baseline", "read")},
    commands={
        "collect": "commands:collect",
        "baseline": "commands:baseline",
        "import": "commands:import_",
        "export": "commands:export",
        "backtest": "commands:backtest",
    },
    read_only_commands=("backtest",),
)
