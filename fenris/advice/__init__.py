"""Advice: the recs that Fenris writes about drives, and what acting on them saved."""

from fenris.core.subjects import Subject

SUBJECT = Subject(
    __name__,
    read="section:read",
    annexes=("views:DriveSavings", "views:RecSavings"),
    steps="sync:STEPS",
    status="json:status",
    keys={"keys:WriterKeys": ("make_rec",)},
)
