"""What `?` shows: the meaning of what is selected, and then the keys by subject."""

from collections.abc import Iterator, Mapping, Sequence

from fenris.core.keymap import KEYS
from fenris.core.report import Report
from fenris.ui.document import Block, Grid, Heading, Page, PageSection, Span, Tone, line, muted
from fenris.ui.keys import shown
from fenris.ui.panel import Item

ROW_WIDTH = 72  # the selected row is repeated above its meanings
SUBJECTS = {
    "recs": ("act", "modified", "skip", "dismiss", "snooze", "note", "edit", "decided", "undo"),
    "new recs and results": ("new_rec", "outcome", "review"),
    "trades": ("log_trade", "close_trade", "link_trade", "remove_trade", "trades", "import_trades"),
    "weights": ("approve", "reject", "revert"),
    "drives and writers": ("baseline", "read", "make_rec", "sort", "pause", "copy"),
    "moving about": ("down", "up", "first", "last", "panel", "detail", "back", "filter"),
}
THE_REST = "the monitor"


def explanation(item: Item | None, report: Report) -> list[Block]:
    """Return the selected row, followed by what its words and figures mean."""
    meanings = item.explain(report[item.reads]) if item else ()
    if item is None or not meanings:
        return []
    row = next(iter(item.lines(ROW_WIDTH, expanded=False)))
    beside = (Span("  "), *row.right) if row.right else ()
    repeated = row._replace(left=row.left + beside, right=(), crop=False)
    return [Heading("What is selected"), repeated, line(), *meanings]


def help_page(explained: Sequence[Block], actions: Sequence[str], report: Report) -> Page:
    """Return the help. `actions` are the keys of the selected item, and the group of the first is
    listed first."""
    blocks = (
        *explained,
        *_key_sections(shown(report.settings.keys), next(iter(actions), None)),
        line(),
        line(muted("The mouse selects, scrolls and, with a double click, opens.")),
        line(muted(f"To change a key, name it under [keys] in fenris.toml: {', '.join(KEYS)}.")),
    )
    return Page("Help: what is selected, then the keys" if explained else "Help", blocks)


def _key_sections(keys: Mapping[str, str], leading: str | None) -> Iterator[PageSection]:
    placed = {id_ for ids in SUBJECTS.values() for id_ in ids}
    rest = [id_ for id_ in KEYS if id_ not in placed]
    subjects = sorted(SUBJECTS, key=lambda subject: leading not in SUBJECTS[subject])
    for subject in (*subjects, THE_REST):
        ids = SUBJECTS.get(subject, rest)
        rows = [(Span(keys[id_], Tone.ACCENT), KEYS[id_].help) for id_ in ids if keys[id_]]
        if subject == THE_REST:
            rows.append((Span("ctrl+p", Tone.ACCENT), "search the commands and themes"))
        yield PageSection(f"Keys for {subject}", [Grid((), rows, text_columns=2)])
