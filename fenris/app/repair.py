"""The lines in which `doctor --repair` says what it saved and what was lost."""

from collections.abc import Iterator, Mapping

from fenris.app.maintenance import Repair


def repair_lines(repair: Repair) -> Iterator[str]:
    found = repair.salvage
    yield f"the damaged database is kept as {repair.kept_as}; no rec file was touched"
    yield f"rows saved: {_by_table(found.saved) or 'none could be read'}"
    if dropped := _by_table(found.dropped):
        yield f"damaged rows dropped: {dropped}"
    yield from found.blanked
    if found.incomplete:
        yield f"rows lost that can't be counted: some of {', '.join(found.incomplete)}"
    elif found.had_bad_pages:
        yield "the file's structure was damaged, so rows may be lost that can't be counted"
    elif not dropped and not found.blanked:
        yield "no row was dropped"


def _by_table(rows: Mapping[str, int]) -> str:
    return ", ".join(f"{table} {number:,}" for table, number in rows.items() if number)
