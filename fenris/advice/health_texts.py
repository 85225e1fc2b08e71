"""What a rec about a drive's health says. The advice goes by where the fault lies."""

import re
from collections.abc import Callable, Iterable

from fenris.advice.markdown import paragraphs, plain
from fenris.advice.texts import BACK_UP, AdviceText
from fenris.drives.drive import Drive
from fenris.drives.rules.firmware import defect_of
from fenris.drives.rules.symptoms import LINK_DAYS, SymptomCause, SymptomFinding

# Like `/dev/bus/0 [megaraid,3]`. A name may come from a report, so it holds nothing else.
DEVICE = re.compile(r"(?P<path>/dev/[\w/:.-]+)(?: \[(?P<slot>\w[\w+,/]*)\])?")


def bad_health(drive: Drive, cause: SymptomCause, findings: Iterable[SymptomFinding]) -> AdviceText:
    """The first finding's first clause gives the title."""
    said = [finding.text for finding in findings]
    listed = "\n".join(f"- {each}" for each in said)
    step = f"**Next step.** {NEXT_STEPS[cause](drive)}"
    body = paragraphs(f"{plain(drive.title)} reports:", listed, step)
    headline, _, _ = said[0].partition(";")
    return AdviceText(f"{drive.title}: {headline}", body)


def _replace(drive: Drive) -> str:
    where = f" on {plain(drive.host)}" if drive.is_remote and drive.host else ""
    return (
        f"{BACK_UP} Then save {_full_report(drive)}{where} for a warranty claim, and replace the "
        "drive if the warning stays or the count keeps growing."
    )


def _full_report(drive: Drive) -> str:
    device = DEVICE.fullmatch(drive.path or "") if drive.readings else None
    if device is None:
        return "its report from `smartctl -x`"
    slot = f"-d {device['slot']} " if device["slot"] else ""
    return f"`sudo smartctl -x {slot}{device['path']}`"


def _plan_replacement(_drive: Drive) -> str:
    return (
        f"{BACK_UP} Then plan its replacement. A drive may work on past its endurance, but its "
        "maker no longer promises that it keeps data, and some drives turn read-only."
    )


def _cool(drive: Drive) -> str:
    means = "room around it" if drive.spins else "a heatsink"
    return (
        f"Improve its cooling: {means}, and air that moves over it. Look for dust, a stopped fan, "
        f"or a program that keeps it busy. {BACK_UP}"
    )


def _reseat(_drive: Drive) -> str:
    return (
        "Data was damaged between the drive and the computer, and sent again. That points to the "
        "connection, and is no reason to replace the drive. With the power off, reseat both ends "
        "of its data cable; if the count still grows, try another cable, then another port or bay. "
        f"The count never falls, so the warning ends within {LINK_DAYS} days of the last error."
    )


def _update(drive: Drive) -> str:
    defect = defect_of(drive.model, drive.firmware)
    assert defect is not None
    steps = (
        f"{BACK_UP} Then update its firmware to {defect.fixed_in} or later, with {defect.updater}."
    )
    together = "Drives that were installed together reach that hour together, so RAID is no guard."
    return paragraphs(steps, together if defect.at_hours else "", f"Source: {defect.source}")


NEXT_STEPS: dict[SymptomCause, Callable[[Drive], str]] = {
    SymptomCause.DRIVE: _replace,
    SymptomCause.WEAR: _plan_replacement,
    SymptomCause.HEAT: _cool,
    SymptomCause.LINK: _reseat,
    SymptomCause.FIRMWARE: _update,
}
