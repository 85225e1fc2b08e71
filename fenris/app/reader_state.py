"""Keeping what a Reader has learnt, for the processes that come after it."""

import contextlib

from fenris.app.reader import Reader
from fenris.core.problems import FenrisError
from fenris.core.times import day_of, seconds
from fenris.databases import refusals
from fenris.databases.results import PATIENT_SECONDS
from fenris.drives.section import Report


def ask_databases(reader: Reader) -> None:
    """Also those that have refused a login, if that is due. Other processes learn the result."""
    if reader.workspace.is_ahead:  # the wait after a refusal is not really over
        reader.ask_databases(PATIENT_SECONDS)
        return
    reader.ask_databases(PATIENT_SECONDS, may_retry=True)
    if news := dict(reader.unsaved_refusals):
        with contextlib.suppress(FenrisError):  # then this process still backs off
            with reader.workspace.state.writing() as db:
                refusals.save(db, news, seconds(reader.workspace.now()))
            for login in news:
                del reader.unsaved_refusals[login]


def save_cache(reader: Reader, report: Report) -> None:
    """Keep what the reader has parsed for that Report, so that the next process need not."""
    if entries := reader.take_unsaved():
        reader.workspace.cache.save(entries, day_of(report.now))
