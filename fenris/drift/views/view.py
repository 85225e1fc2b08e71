"""How a detector is shown."""

from collections.abc import Callable, Iterable, Iterator, Sequence
from importlib import import_module
from typing import Any, Generic, NamedTuple

from fenris.core.conditions import AlertKind
from fenris.core.figures import count
from fenris.core.result import T
from fenris.drift.detectors.detector import Detector
from fenris.drift.rules.states import Drift
from fenris.ui.document import Block, Chart, Meaning, Span, Tone, muted

QUIET = (Drift.STABLE, Drift.INSUFFICIENT_DATA)
STOPPED = Span("stopped", Tone.BAD)
CANT_TELL = muted("can't tell")


class Summary(NamedTuple):
    """What one line of the panel says."""

    text: str  # makes sense alone: the line has no label
    verdict: Span
    more: str = ""  # shown when the line is selected
    about: str | None = None  # one model or door
    variant: str = ""  # tells apart two lines about the same thing
    spark: str = ""
    brief: str = ""  # in place of `text`, where that does not fit beside the verdict
    alert: tuple[AlertKind, str] | None = None  # the kind and subject of the one that it may raise


class Wording(NamedTuple, Generic[T]):
    """Of what a detector has found."""

    summaries: Callable[[T], Iterable[Summary]]
    blocks: Callable[[T], Iterable[Block]]  # which `fenris analyze` prints too
    meanings: Callable[[T, str | None], Iterable[Meaning]]  # with the figures of a line's `about`
    charts: Callable[[T, str], Iterable[Chart]] = lambda _found, _about: ()


class DetectorView(NamedTuple):
    detector: Detector[Any]
    title: str  # the question that it answers
    input: str

    @property
    def wording(self) -> Wording[Any]:
        """From the module of the detector's name, which one with no input never needs."""
        found: Wording[Any] = import_module(f"{__package__}.{self.detector.name}").WORDING
        return found


def quiet_summary(states: Sequence[Drift], noun: str, steady: str, needs: str) -> Iterator[Summary]:
    stable, lacking = states.count(Drift.STABLE), states.count(Drift.INSUFFICIENT_DATA)
    if stable:
        more = f"{steady}; {lacking} more with too little data" if lacking else steady
        yield Summary(count(stable, noun), Span("stable", Tone.GOOD), more)
    elif lacking:
        yield Summary(count(lacking, noun), CANT_TELL, f"needs {needs}")
