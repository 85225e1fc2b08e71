"""The section of `fenris doctor` that says what became of each table's columns and rows."""

import os
from collections.abc import Iterator

from fenris.core.figures import count
from fenris.core.report import Report
from fenris.core.text import quoted
from fenris.tables import matching
from fenris.tables.accounts import Account
from fenris.ui.document import Block, Heading, Line, line, muted, strong


def table_blocks(report: Report) -> Iterator[Block]:
    """Yield what became of each table's columns and rows. Files with the same headings, as in a
    folder of prices, share one list of them."""
    alike: dict[tuple[matching.ColumnHeading, ...], list[Account]] = {}
    for account in report.accounts:
        alike.setdefault(account.headings, []).append(account)
    if alike:
        yield Heading("Tables")
    for headings, accounts in alike.items():
        yield from (_rows(account, report.root) for account in accounts)
        if taken := [_taken(heading) for heading in headings if heading.column]:
            yield line(muted("  read: "), ", ".join(taken), hang=4)
        if unused := [_unused(heading) for heading in headings if not heading.column]:
            yield line(muted("  not read: "), ", ".join(unused), hang=4)


def _rows(account: Account, root: str) -> Line:
    name = strong(account.source.removeprefix(root + os.sep))
    others = ", ".join(f"{rows:,} {reason}" for reason, rows in account.passed_over)
    passed_over = f"; passed over {others}" if others else None
    return line(name, f": {count(account.counted, 'row')} counted", passed_over, hang=2)


def _taken(heading: matching.ColumnHeading) -> str:
    if heading.text == heading.column:
        return heading.text
    return f"{quoted(heading.text)} as {heading.column}"


def _unused(heading: matching.ColumnHeading) -> str:
    if not heading.text:
        return "a column with no heading"
    return quoted(heading.text) + (f" (is it {heading.may_mean}?)" if heading.may_mean else "")
