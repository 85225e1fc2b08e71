"""The application: its entry points, and the Report that joins all subjects."""

from fenris.core.subjects import Subject

SUBJECT = Subject(
    __name__,
    read="unused_files:read",
    commands={
        "status": "status_commands:status",
        "top": "status_commands:top",
        "demo": "status_commands:demo",
        "analyze": "analyze_command:analyze",
        "init": "workspace_commands:init",
        "sync": "workspace_commands:sync",
        "doctor": "workspace_commands:doctor",
        "completion": "workspace_commands:completion",
    },
    read_only_commands=("status", "top", "demo", "analyze", "sync", "doctor", "completion"),
)
