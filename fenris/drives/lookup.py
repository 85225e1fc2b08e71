"""Finding a drive by what the user typed, or by its device."""

from collections.abc import Callable

from fenris.core.lookup import known_names, only
from fenris.drives.drive import Drive
from fenris.drives.origin import host_name
from fenris.drives.rules.identity import letters
from fenris.drives.section import DrivesSection


def find_drive(section: DrivesSection, typed: str) -> Drive:
    """Return the one SSD whose id, name, serial, device or model is or contains the text."""

    def names(drive: Drive) -> list[str]:
        known = drive.id, drive.name, drive.serial, drive.model
        # `import` names a drive by its model and serial, also where a day file gives it its id.
        joined = [f"{drive.model} {drive.serial}"] if drive.model and drive.serial else []
        return [letters(name) for name in (*known, *joined) if name]

    wanted = letters(typed)
    tests: list[Callable[[Drive], bool]] = [
        lambda drive: typed == drive.id,
        lambda drive: wanted in names(drive) or drive.path in (typed, f"/dev/{typed}"),
        lambda drive: bool(wanted) and any(wanted in name for name in names(drive)),
    ]
    hint = known_names(
        "drives", (drive.id for drive in section.ssds), "`fenris collect` reads them"
    )
    return only(section.ssds, tests, typed, "drive", lambda drive: drive.id, hint)


def drive_at(section: DrivesSection, device: str | None) -> Drive | None:
    """Return this machine's SSD at a device, or None if it has no reading yet."""
    host = host_name()
    here = (d for d in section.ssds if d.readings and (d.host == host or section.settings.demo))
    return next((d for d in here if device and d.path == device and not d.retired), None)
