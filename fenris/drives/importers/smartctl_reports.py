"""smartctl's own reports, as text and as JSON."""

from collections.abc import Iterator
from typing import Any

from fenris.core.problems import BadInput
from fenris.drives.importers import nvme_cli, scrutiny
from fenris.drives.importers.document import Document, Found
from fenris.drives.smart import text_report


def is_text(document: Document) -> bool:
    return text_report.is_report(document.plain)


def from_text(document: Document) -> Iterator[Found]:
    reports = text_report.reports(document.plain, document.options.zone, document.note)
    return map(document.sample, reports)


def is_json(document: Document) -> bool:
    return bool(_unclaimed(document))


def from_json(document: Document) -> Iterator[Found]:
    for value in _unclaimed(document):
        yield value if isinstance(value, BadInput) else document.sample(value)


def _unclaimed(document: Document) -> list[Any]:
    """The JSON that is no other program's, so that each value is read or has its reason."""
    return [v for v in document.json if not nvme_cli.owns(v) and not scrutiny.owns(v)]
