"""The weekly review, and advice across doors."""

from fenris.core.subjects import Subject

SUBJECT = Subject(
    __name__,
    read="section:read",
    status="section:status",
    keys={"keys:AdviceKeys": ("make_rec",)},
    commands={"review": "commands:review"},
    read_only_commands=("review",),
)
