"""What the words and figures of the live panel mean."""

from collections.abc import Iterator

from fenris.core.figures import daily, duration, per_second, size
from fenris.core.times import DAY
from fenris.ui.document import Meaning
from fenris.writers.rules.pace import EARLY_SECONDS, WriterPace
from fenris.writers.rules.shares import UNATTRIBUTED
from fenris.writers.views.detail import LIKELY

TOO_EARLY = "too early"
GRAPH = (
    "The whole drive's pace, what that comes to in a day, and the endurance left if it went on. It "
    "can lag its programs by half a minute: writes wait in memory."
)


def writer_meanings(writer: WriterPace) -> Iterator[Meaning]:
    if writer.name == UNATTRIBUTED:
        yield (
            UNATTRIBUTED,
            "The drive took more than the programs that can be seen. Enter says why.",
        )
    yield per_second(writer.now), "Now: what it wrote in the last few seconds."
    if writer.is_early:
        seen = f"{size(writer.bytes)} in {duration(writer.seconds)}"
        wait = f"It gets a daily pace if it goes on, or after {duration(EARLY_SECONDS)}."
        yield TOO_EARLY, f"Kept up: {seen} may be a one-off. {wait}"
    elif writer.kept_up:
        pace = f"its mean pace of the last {duration(writer.seconds)}"
        yield daily(writer.kept_up * DAY), f"Kept up: what it would write in a day at {pace}."
    if writer.since_boot:
        counted = "its running processes" if writer.estimated else "its service (its cgroup)"
        yield (
            size(writer.since_boot),
            f"Since boot: what {counted} wrote since the machine started.",
        )
    if writer.files:
        yield "files", "Those that it is changing."
    if any(file.likely for file in writer.files):
        yield "(likely)", LIKELY
    yield "the graph", GRAPH
