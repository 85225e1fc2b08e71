"""What a storage rec says: the evidence, and a next step. Fenris runs none of it."""

from collections.abc import Sequence
from fractions import Fraction
from typing import NamedTuple

from fenris.advice.markdown import paragraphs, plain
from fenris.core import figures
from fenris.core.shell import with_runnable_commands
from fenris.core.times import date_of
from fenris.drives.drive import Drive
from fenris.drives.rules.regime import HabitChange
from fenris.writers.rules.next_steps import BUSIEST_FILES, next_step
from fenris.writers.rules.shares import (
    BLAMED_FROM,
    NAMELESS,
    BlindSpot,
    Writer,
    blamed,
    is_program,
    nameless_bytes,
    share,
)

WRITERS_NAMED = 3
MOST = Fraction(1, 2)
NOBODY_NAMED = (
    "Find the writer on the drive's machine: `sudo iotop -aoP` for a few minutes, or "
    f"`{BUSIEST_FILES}`. Think of what was installed or changed lately."
)
BACK_UP = "Check today that this drive's data is backed up, and that the backup restores."


class AdviceText(NamedTuple):
    title: str
    body: str


def rise(
    drive: Drive,
    change: HabitChange,
    rate: Fraction,
    writers: Sequence[Writer],
    blind_spot: BlindSpot | None = None,
) -> AdviceText:
    before = change.earlier_rate
    title = f"Writes rose {figures.significant(rate / before, 2)}x" if before else "Writes began"
    if top := blamed(writers):
        title += f"; {figures.percent(share(top.bytes, writers))} is {top.name}"
    if not top or drive.mark:
        title += f" on {drive.title}"
    then, now = drive.projection.lifespan_at(before), drive.projection.lifespan_at(rate)
    if now is None:
        cost = "Its lifespan can't be projected yet; the drive's facts say why."
    elif now:
        was = f", where the old habit gave {figures.lifespan(then)}" if then else ""
        cost = f"That leaves it **{figures.lifespan(now)}**{was}."
    else:
        cost = "It is past its endurance."
    evidence = (
        f"{plain(drive.title)} went from {figures.daily(before)} to **{figures.daily(rate)}** "
        f"around {date_of(change.day)}, and has stayed there. {cost}"
    )
    measure = "A week after you mark this as acted on, Fenris measures what it saved."
    step = f"**Next step.** {_where_to_start(writers, blind_spot)}"
    return _text(title, evidence, _who(writers), step, measure)


def short_lifespan(
    drive: Drive, writers: Sequence[Writer], blind_spot: BlindSpot | None = None
) -> AdviceText:
    evidence, days = drive.projection.evidence, drive.projection.lifespan_days or 0
    left = f"has {figures.lifespan(days)} left" if days else "is past its endurance"
    remaining = (evidence.baseline.remaining or 0) if evidence.baseline else 0
    facts = (
        f"At {figures.daily(evidence.rate or 0)}, with {figures.size(remaining)} of its write "
        f"endurance remaining, {plain(drive.title)} **{left}** ({drive.projection.confidence} "
        "confidence). That is not a failure date, but a warranty usually ends there."
    )
    plan = f"**Next step.** {BACK_UP} Plan a replacement with a higher TBW rating."
    fewer = f"**To gain time.** {_where_to_start(writers, blind_spot)}" if days else ""
    return _text(f"{drive.title} {left}", facts, _who(writers), plan, fewer)


def fast_wear(
    drive: Drive, writers: Sequence[Writer], blind_spot: BlindSpot | None = None
) -> AdviceText:
    peers, history = drive.peers, drive.history
    assert peers and peers.wear_ratio and peers.of_model and history.counter
    times = f"{figures.significant(peers.wear_ratio, 2)}x as fast"
    usual = figures.significant(100 * history.counter / peers.of_model.median, 2)
    evidence = (
        f"{plain(drive.title)} reports {history.percent_used}% wear after "
        f"{figures.size(history.counter)} written. The median of {peers.of_model.reports} drives "
        f"of its model would be at {usual}%, so it wears **{times}** for each TB."
    )
    causes = (
        "That is no sign of failure. The usual causes make a drive rewrite its own flash: many "
        "small synced writes, little free space, no TRIM, or a firmware fault."
    )
    step = (
        "**Next step.** Keep a fifth of it free, check that it is trimmed "
        "(`systemctl status fstrim.timer`), and look for a firmware update from its maker."
    )
    fewer = f"**To write less.** {_where_to_start(writers, blind_spot)}"
    title = f"{drive.title} wears {times} as its model"
    return _text(title, evidence, causes, _who(writers), step, fewer)


def _who(writers: Sequence[Writer]) -> str:
    programs = [writer for writer in writers if is_program(writer.name)]
    shown = [*programs[:WRITERS_NAMED], *(w for w in writers if w.name in NAMELESS)]
    parts = []
    for writer in shown:
        part = f"{plain(writer.name)} {figures.percent(share(writer.bytes, writers))}"
        parts.append(f"{part} (estimated)" if writer.estimated else part)
    return f"**Writers.** {', '.join(parts)}." if shown else "No writers are recorded for it here."


def _where_to_start(writers: Sequence[Writer], blind_spot: BlindSpot | None) -> str:
    if top := blamed(writers):
        return f"Start with {plain(top.name)}. {next_step(top.name).text}"
    if not writers:
        return NOBODY_NAMED
    nameless = share(nameless_bytes(writers), writers)
    if nameless < BLAMED_FROM:
        return f"No one program stands out. {NOBODY_NAMED}"
    amount = "Most" if nameless > MOST else "Much"
    said = f"{amount} of it is unattributed ({figures.percent(nameless)}), so no program is named."
    if blind_spot is None or not blind_spot.remedy:
        return f"{said} {NOBODY_NAMED}"
    block = "\n".join(["```sh", *blind_spot.commands, "```"]) if blind_spot.commands else ""
    remedy = with_runnable_commands(blind_spot.remedy)  # a rec is shown as it was written
    return paragraphs(f"{said} {remedy}", block, NOBODY_NAMED)


def _text(title: str, *texts: str) -> AdviceText:
    return AdviceText(title, paragraphs(*texts))
