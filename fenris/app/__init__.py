"""The application: its entry points, and the Report that joins all subjects."""

from fenris.core.subjects import Subject

SUBJECT = Subject(
    __name__,
    read="unused_files:read",
    commands={
        "status": "status:status",
        "demo": "status:demo",
        "init": "workspace_commands:init",
        "sync": "workspace_commands:sync",
        "completion": "workspace_commands:completion",
        "doctor": "doctor:doctor",
    },
    read_only_commands=("status", "demo", "sync", "doctor", "completion"),
)
