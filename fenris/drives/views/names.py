"""A drive's first line: which one it is, and where it sits in this machine."""

from collections.abc import Iterator, Sequence

from rich.cells import cell_len

from fenris.drives.drive import Drive
from fenris.drives.origin import Source, is_behind_controller
from fenris.ui.document import Line, Part, Span, Tone, line, muted
from fenris.ui.layout import cut, length, plain

MOST_MOUNT_POINTS = 3
SHORTEST_NAME = 6


def first_line(
    drive: Drive, right: Sequence[Part], width: int, kind: str | None = None, *, placed: bool = True
) -> Line:
    """As room runs short the mount points go, then the device, then letters of the model.
    What tells it from another of its model stays."""
    remarks = ", ".join(filter(None, (kind, "removed" if drive.retired else None)))
    remark = f" ({remarks})" if remarks else ""
    beside = length(line(*right).left)
    room = width - (beside + 1 if beside else 0) - len(remark)
    name = _name(drive, room)
    fitting = (each for each in places(drive) if cell_len(f"{name}  {each} ") <= room)
    place = next(fitting, None) if placed else None
    parts = Span(name, Tone.PLAIN if kind else Tone.STRONG), muted(remark)
    return line(*parts, muted(f"  {place}") if place else None, right=right, crop=True)


def whereabouts(drive: Drive) -> list[str]:
    """Its device, then its mount points. An imported drive's path is only where its file lay."""
    if not drive.path or drive.retired or drive.source in (Source.IMPORT, Source.DAY_FILE):
        return []
    return [drive.path, *drive.mount_points]


def places(drive: Drive) -> Iterator[str]:
    """Ways to say its device and mount points, the longest first."""
    if not (known := whereabouts(drive)):
        return
    device, *points = known
    name = device.removeprefix("/dev/")
    for shown in range(min(len(points), MOST_MOUNT_POINTS), 0, -1):
        more = f" +{len(points) - shown}" if len(points) > shown else ""
        yield f"{name} at {', '.join(points[:shown])}{more}"
    yield name
    if is_behind_controller(name):
        yield name.partition("[")[2].removesuffix("]")


def says_where(first: Line, drive: Drive) -> bool:
    """Whether its first line had room for the longest of those."""
    return plain(first.left).endswith(f"  {next(places(drive), '')}")


def _name(drive: Drive, room: int) -> str:
    if drive.mark is None or cell_len(drive.title) <= room:
        return drive.title
    mark = f" ({drive.mark})"
    return cut(drive.title.rpartition(" (")[0], max(SHORTEST_NAME, room - cell_len(mark))) + mark
