"""What `fenris top` prints: the live panel, once."""

from collections.abc import Iterator

from fenris.core.figures import duration
from fenris.drives.section import DrivesSection
from fenris.ui.document import Block, Heading, line, muted
from fenris.writers.rules.pace import Pace
from fenris.writers.rules.shares import UNATTRIBUTED, BlindSpot
from fenris.writers.views.detail import TOO_EARLY, unattributed_lines
from fenris.writers.views.panel import pace_line, table_lines


def top_blocks(
    pace: Pace, section: DrivesSection, spot: BlindSpot | None, width: int
) -> Iterator[Block]:
    generated = ", generated for the demo" if section.settings.demo else ""
    yield Heading(f"Writing now, over {duration(pace.seconds)}{generated}")
    for drive in pace.drives:
        yield pace_line(drive, pace, section, width)
    yield line()
    yield from list(table_lines(pace, width)) or [line(muted("no program was seen writing"))]
    if any(writer.is_early for writer in pace.writers):
        yield line(muted(f"{TOO_EARLY}: it may be a one-off; watch for longer with --seconds"))
    if any(writer.name == UNATTRIBUTED for writer in pace.writers):
        yield line()
        yield from unattributed_lines(spot)
