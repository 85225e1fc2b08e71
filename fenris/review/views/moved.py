"""A line for each thing that moved in the week, the gravest kinds first."""

from collections.abc import Iterator, Mapping

from fenris.alerts.views import plain_texts
from fenris.core.figures import count, daily, money, significant
from fenris.drift.rules.states import Drift
from fenris.recs.rules.action_rate import ActionRate
from fenris.recs.views.done import rate_text
from fenris.review.moves import QUIET, AlertMove, RateMove, StateMove, ValueMove, WritesMove
from fenris.review.rules.week import Period
from fenris.review.section import ReviewSection
from fenris.review.week import Moved, Review
from fenris.ui.document import Line, Span, Tone, bullet, joined, muted, words
from fenris.value.rules.answers import ProposalAnswer
from fenris.value.views.gauge import TONES

MOST_ALERTS = 2
DETECTED = {
    "model": "the error of {}",
    "preference": "the trend of {}",
    "corpus": "the subject of {}'s corpus",
    "caution": "the caution that {} misses rises",
}


def moved_lines(review: Review, section: ReviewSection) -> Iterator[Line]:
    moved = review.moved
    if len(moved.alerts) > MOST_ALERTS:
        yield _alert_counts(review)
    else:
        yield from _alerts(review, section)
    yield from map(_state, _untold_states(moved))
    yield from map(_rate, moved.rates)
    yield from map(_value, moved.values)
    yield from map(_answer, moved.answers)
    yield from map(_writes, moved.writes)


def folded_alerts(review: Review, section: ReviewSection) -> list[Line]:
    """Many alerts would crowd out all else that moved, so they are counted, and listed apart."""
    return _alerts(review, section) if len(review.moved.alerts) > MOST_ALERTS else []


def _alerts(review: Review, section: ReviewSection) -> list[Line]:
    texts = plain_texts(section.alerts)
    return [_alert(move, review.week, texts) for move in review.moved.alerts]


def _alert_counts(review: Review) -> Line:
    alerts = review.moved.alerts
    ended = sum(move.ended_at is not None for move in alerts)
    holding = len(alerts) - ended
    counts = joined(
        [
            Span(count(holding, "new alert"), Tone.BAD) if holding else None,
            Span(f"{count(ended, 'alert')} ended", Tone.GOOD) if ended else None,
        ]
    )
    return bullet(*counts, muted(", listed below"))


def _untold_states(moved: Moved) -> list[StateMove]:
    """Those of which no alert's line tells already."""
    alerts = {(move.kind, move.subject) for move in moved.alerts}
    return [move for move in moved.states if move.watched.alert not in alerts]


def _alert(move: AlertMove, week: Period, texts: Mapping[tuple[str, str], str]) -> Line:
    if move.ended_at is None:
        text = texts.get((move.kind, move.subject), move.text)
        return bullet(Span("new alert", Tone.BAD), f" {text}")
    said = "alert came and went" if week.holds(move.began_at) else "alert ended"
    return bullet(Span(said, Tone.GOOD), f" {move.text}")


def _state(move: StateMove) -> Line:
    is_good = move.after in (*QUIET, Drift.IMPROVING)
    after = Span(words(move.after), Tone.GOOD if is_good else Tone.WARN)
    subject = DETECTED.get(move.watched.detector, "{}").format(move.watched.about)
    return bullet(f"{subject}: {words(move.before)} → ", after)


def _rate(move: RateMove) -> Line:
    has_new_band = move.before.band is not move.after.band
    before, after = (_rate_span(rate, has_new_band) for rate in (move.before, move.after))
    counts = muted(f" (acted on {move.after.acted} of {move.after.answered})")
    return bullet(f"{move.door}'s action rate: {before.text} → ", after, counts)


def _rate_span(rate: ActionRate, with_band: bool) -> Span:
    if rate.rate is None:
        return muted("too few decisions")
    band = f" {rate.band}" if with_band else ""
    return Span(rate_text(rate.rate) + band, TONES[rate.band])


def _value(move: ValueMove) -> Line:
    after = Span(money(move.after, move.currency), tone_of(move.after))
    return bullet(f"{move.door}'s P&L, all time: {money(move.before, move.currency)} → ", after)


def _answer(answer: ProposalAnswer) -> Line:
    old = "" if answer.old is None else f"{significant(answer.old, 3)} "
    change = f"{old}→ {significant(answer.new, 3)}"
    return bullet(f"weight of {answer.signal} in {answer.door}: {answer.kind} {change}")


def _writes(move: WritesMove) -> Line:
    after = Span(daily(move.after), Tone.WARN if move.after > move.before else Tone.GOOD)
    return bullet(f"writes to {move.drive.title}: {daily(move.before)} → ", after)


def tone_of(amount: float) -> Tone:
    return Tone.BAD if amount < 0 else Tone.GOOD
