"""A door: whether its advice is followed, and whether following it pays."""

from collections.abc import Iterator, Sequence
from fractions import Fraction

from fenris.monitor.report.conditions import amount
from fenris.monitor.report.sections import Door, Report
from fenris.recs.action_rate import (
    DISPOSITIONS_NEEDED,
    GREEN_FROM,
    UNLOCK_DISPOSITIONS,
    WINDOW_DAYS,
    YELLOW_FROM,
    ActionRate,
    Band,
    Unlock,
    tally,
    weeks,
)
from fenris.recs.proposals import Ground, Proposal
from fenris.recs.value import Influence, Signal, ValueKind
from fenris.values.figures import count, money, percent, significant
from fenris.wording.document import (
    Block,
    Chart,
    Grid,
    Heading,
    Item,
    Line,
    Page,
    Panel,
    Part,
    Span,
    Tone,
    bullet,
    joined,
    line,
    muted,
    strong,
    words,
)

TONES = {Band.GREEN: Tone.GOOD, Band.YELLOW: Tone.WARN, Band.RED: Tone.BAD}
KINDS = {
    ValueKind.PNL: "P&L of linked trades",
    ValueKind.OUTCOME: "outcome values",
    ValueKind.DRIFT: "drift removed",
}
INFLUENCES = {
    Influence.PRECEDED_INDEPENDENT: "independent of the rec",
    Influence.INFLUENCED: "influenced by the rec (no credit to signals)",
    None: "not classified",
}
NAME_WIDTH = 14
NARROWEST_GAUGE, WIDEST_GAUGE = 7, 30
VERDICT_WIDTH = len(" 100% YELLOW")
WEEKS_SHOWN = 12
RECS_SHOWN = 15


def panel(report: Report) -> Panel:
    doors = [door for door in report.doors if door.recs or door.shift is None]
    pad = min(NAME_WIDTH, max((len(door.name) for door in doors), default=0))
    items = [Item(door.name, _lines, (door, pad)) for door in doors]
    if report.unlock.applies and items:
        items.append(Item("/unlock", _unlock, (report.unlock,)))
    windows = {door.spec.window_days for door in doors}
    return Panel(f"Action rate, {_shared_window(windows)} days", items, "")


def _shared_window(windows: set[int]) -> int:
    """A door with another window than the title's says so on its own line."""
    return min(windows) if len(windows) == 1 else WINDOW_DAYS


def _lines(door: Door, pad: int, *, width: int, expanded: bool) -> Iterator[Line]:
    yield _gauge(door, pad, width)
    if door.diverges and door.value:
        yield _note(Span(f"▲ followed, but worth {amount(door.value, door.name)}", Tone.BAD))
    if door.rate.band in (Band.YELLOW, Band.RED):
        yield _note(Span(f"broken: {'advice ' * (width > 30)}not followed", TONES[door.rate.band]))
    if expanded:
        yield _note(*joined(map(muted, _counts(door))))


def _note(*parts: Part) -> Line:
    return line("  ", *parts, hang=2)


def _gauge(door: Door, pad: int, width: int) -> Line:
    name, rate = strong(f"{door.name:<{pad}} "), door.rate.rate
    if rate is None:
        return line(name, muted(insufficient(door.rate, short=width - pad < 28)), hang=2)
    tone = TONES[door.rate.band]
    verdict = f" {_percent(rate):>3} {door.rate.band.upper()}"
    cells = max(NARROWEST_GAUGE, min(WIDEST_GAUGE, width - pad - 1 - VERDICT_WIDTH))
    tick = round(cells * GREEN_FROM)
    # The bar reaches the tick exactly when the door is green.
    filled = (
        max(tick, round(cells * rate)) if rate >= GREEN_FROM else min(tick - 1, round(cells * rate))
    )
    bar = [Span("█", tone) if cell < filled else muted("░") for cell in range(cells)]
    return line(name, *bar[:tick], strong("┃"), *bar[tick:], Span(verdict, tone), hang=2)


def insufficient(rate: ActionRate, *, short: bool = False) -> str:
    if rate.dispositioned >= DISPOSITIONS_NEEDED:
        return "only dismissals" if short else "insufficient data (only dismissals)"
    tally_ = f"{rate.dispositioned} of {DISPOSITIONS_NEEDED}"
    return f"too few ({tally_})" if short else f"insufficient data ({tally_})"


def _counts(door: Door) -> Iterator[str]:
    rate, window = door.rate, door.spec.window_days
    if rate.interval:
        low, high = rate.interval
        yield f"{rate.acted} of {rate.answered} (95%: {100 * low:.0f}–{percent(high)})"
    yield f"{len(door.waiting):,} unanswered"
    optional = {
        f"{rate.dismissed} dismissed": rate.dismissed,
        f"{len(door.snoozed)} snoozed": door.snoozed,
        f"over {window} days": window != WINDOW_DAYS,
        "read-only": door.spec.settings.read_only,
        count(len(door.proposals), "proposal"): door.proposals,
    }
    yield from (text for text, shown in optional.items() if shown)
    if door.value and not door.diverges:
        yield f"value {amount(door.value, door.name)}"


def _unlock(unlock: Unlock, *, width: int, expanded: bool) -> Iterator[Line]:
    if unlock.unlocked:
        yield line(Span("cross-door advice unlocked", Tone.GOOD))
        return
    missing = {
        "no door has a rate yet": not unlock.rated,
        f"{', '.join(unlock.below_green)} < {percent(GREEN_FROM)}": unlock.below_green,
        f"{unlock.dispositioned} of {UNLOCK_DISPOSITIONS} decisions": (
            unlock.dispositioned < UNLOCK_DISPOSITIONS
        ),
    }
    causes = "; ".join(text for text, holds in missing.items() if holds)
    yield line(muted(f"cross-door advice locked: {causes}"), hang=2)


def unlock_detail(unlock: Unlock) -> Page:
    rule = (
        "Advice that spans doors is worth having only once each door's own is followed: some door "
        f"has a rate, every rate is {percent(GREEN_FROM)} or more, and {UNLOCK_DISPOSITIONS} recs "
        "have been decided. Generators read this as meta_unlocked in `fenris status --json`."
    )
    return Page("Cross-door advice", [*_unlock(unlock, width=0, expanded=True), line(), line(rule)])


def detail(door: Door, report: Report) -> Page:
    past = weeks(door.recs, report.now, door.spec.window_days, WEEKS_SHOWN)
    blocks: list[Block] = [*_lines(door, len(door.name), width=44, expanded=True)]
    rates = [None if week.window.rate is None else 100 * float(week.window.rate) for week in past]
    if sum(rate is not None for rate in rates) > 1:
        labels = [f"{week.start:%b %d}" for week in past]
        title = "Action rate in %, at each week's end; the line is 30%"
        blocks.append(Chart(title, labels, rates, 100 * float(GREEN_FROM), bars=False))
    return Page(door.name, [*blocks, *analysis(door), *history(door, report, WEEKS_SHOWN)])


def history(door: Door, report: Report, most: int, *, listed: bool = False) -> Iterator[Block]:
    past = weeks(door.recs, report.now, door.spec.window_days, most)
    yield Heading(f"{door.name}, week by week")
    rows: list[Sequence[Part]] = [
        (f"{week.start:%Y-%m-%d}", *map(str, tally(week.decided)), _banded(week.window))
        for week in past
    ]
    header = ("week of", "acted", "skipped", "dismissed", f"{door.spec.window_days}-day rate")
    yield Grid(header, rows) if rows else line(muted(f"no decisions in the last {most} weeks"))
    decisions = [
        (
            f"{rec.moment:%Y-%m-%d}",
            words(rec.state.disposition or ""),
            rec.id,
            rec.title,
            str(rec.state.fit or ""),
        )
        for week in past
        for rec in week.decided
    ]
    if listed and decisions:
        yield from (line(), Grid(("decided", "as", "id", "rec", "fit"), decisions, 4))


def _banded(rate: ActionRate) -> Span:
    if rate.rate is None:
        return muted("too few")
    return Span(f"{_percent(rate.rate)} {rate.band.upper()}", TONES[rate.band])


def analysis(door: Door) -> Iterator[Block]:
    yield from _proposals(door)
    yield from _value(door)
    if door.signals:
        header = ("signal", "weight", "fit", "ratings", "trades", "hits", "weighted", "lift")
        yield Heading(f"{door.name}: signals")
        yield Grid(
            header, [_signal(signal, door.weights.get(signal.name, 1)) for signal in door.signals]
        )
    if door.composite.value is not None:
        parts = door.composite.components.items()
        yield Heading(f"{door.name}: drift composite {door.composite.value:.2f}")
        rows = [
            (name, f"{part:.2f}", f"{door.composite.weights[name]:.2f}") for name, part in parts
        ]
        yield Grid(("component", "value", "weight"), rows)


def _value(door: Door) -> Iterator[Block]:
    if (value := door.value) is None:
        yield Heading(f"{door.name}: no value yet")
        yield line(
            muted("link trades with `fenris trade add --rec`, or give recs an outcome_value")
        )
        return
    yield Heading(f"{door.name}: value {amount(value, door.name)} ({KINDS[value.kind]})")
    if door.diverges:
        yield line(Span("▲ divergence: this advice is followed, and following it loses", Tone.BAD))
    if value.split:
        rows = [(INFLUENCES[kind], str(trades), money(pnl)) for kind, trades, pnl in value.split]
        yield from (Grid(("trades that were", "closed", "P&L"), rows), line())
    titles = {rec.id: rec.title for rec in door.recs}
    largest = sorted(value.per_rec.items(), key=lambda each: -abs(each[1]))[:RECS_SHOWN]
    shown = [
        (titles[id_], amount(value, door.name, n)) for id_, n in sorted(largest, key=lambda e: e[1])
    ]
    more = f" (the {RECS_SHOWN} largest of {len(value.per_rec)})" * (
        len(value.per_rec) > RECS_SHOWN
    )
    yield Grid((f"rec{more}", "value"), shown)


def _signal(signal: Signal, weight: float) -> Sequence[Part]:
    def shown(figure: float | None, form: str) -> str | None:
        return None if figure is None else format(figure, form)

    return (
        signal.name,
        significant(weight, 3),
        shown(signal.mean_fit, ".1f"),
        str(signal.ratings),
        str(signal.trades),
        shown(signal.hit_rate, ".0%"),
        shown(signal.weighted_hit_rate, ".0%"),
        shown(signal.predictive_lift, "+.2f"),
    )


def _proposals(door: Door) -> Iterator[Block]:
    if door.rate.dispositioned < DISPOSITIONS_NEEDED:
        yield Heading(f"{door.name}: no proposals, {insufficient(door.rate)}")
    elif door.proposals:
        yield Heading(f"{door.name}: proposals, which change nothing until you approve them")
    for proposal in door.proposals:
        yield bullet(strong(change(proposal)), muted(f" ({proposal.id})"), f": {reason(proposal)}")


def change(proposal: Proposal) -> str:
    old, new = significant(proposal.weight, 3), significant(proposal.proposed, 3)
    return f"{proposal.signal.name}: weight {old} → {new}"


def reason(proposal: Proposal) -> str:
    signal = proposal.signal
    fit = f"its fit averages {signal.mean_fit or 0:.1f} over {count(signal.ratings, 'rating')}"
    lift = f"its lift is {signal.predictive_lift or 0:+.2f} over {signal.trades} creditable trades"
    return " and ".join(fit if ground is Ground.POOR_FIT else lift for ground in proposal.grounds)


def effect(door: str, before: ActionRate, after: ActionRate) -> str:
    if after.rate is None:
        return f"{door}: {insufficient(after)}"
    if before.rate is None:
        return f"{door}: its first rate is {_percent(after.rate)}"
    old, new = _percent(before.rate), _percent(after.rate)
    return f"{door} stays at {new}" if old == new else f"{door}: {old} → {new}"


def _percent(rate: Fraction) -> str:
    """Never rounded up into a band that it has not reached: 29.6% is 29%."""
    points = round(100 * rate)
    crosses = any(rate < edge == Fraction(points, 100) for edge in (YELLOW_FROM, GREEN_FROM))
    return f"{points - crosses}%"
