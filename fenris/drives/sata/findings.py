"""What a drive's reports, taken in order of time, say of its counter and its wear."""

from collections.abc import Mapping, Sequence
from typing import Any, NamedTuple

from fenris.drives.rules.readings import Reading
from fenris.drives.sata import kernel_unit
from fenris.drives.sata.choice import PERCENT_USED, Ata, Basis, Counter, CounterChoice, agree
from fenris.drives.sata.kernel_unit import Learned, Start

WEAR_TOLERANCE = 2  # points by which two true witnesses may differ


class PinFindings(NamedTuple):
    reported: CounterChoice = CounterChoice()
    learned: Learned | None = None
    start: Start | None = None
    # Of the newest reading:
    at: int = 0
    hours: int | None = None
    values: Mapping[str, int] = {}  # those that may count writes

    @classmethod
    def from_json(cls, stored: Sequence[Any]) -> "PinFindings":
        reported, learned, start, *newest = stored
        if learned:
            counter, growth = learned
            learned = Learned(Counter(*counter), growth)
        return cls(CounterChoice.from_json(reported), learned, start and Start(*start), *newest)

    def after(self, reading: Reading, ata: Ata) -> "PinFindings":
        reported, learned = self.reported, self.learned
        if not ata.choice.guessed:
            reported = _with_wear(_with_counters(reported, ata), ata)
        timed = reading._replace(boot=None) if ata.is_late else reading
        start = kernel_unit.start_for(self.start, timed, ata.values)
        found = kernel_unit.learn(start, timed, ata.values)
        if found and (learned is None or found.growth > learned.growth):
            learned = found
        names = [*kernel_unit.COUNTABLE, *(counter.name for counter in reported.counters)]
        values = {name: ata.values[name] for name in names if ata.values.get(name)}
        return PinFindings(reported, learned, start, reading.at, reading.power_on_hours, values)

    @property
    def choice(self) -> CounterChoice:
        """The kernel checks a weak choice. Two witnesses that agree are the more exact."""
        reported = self.reported
        if self.learned is None or reported.basis >= Basis.AGREEMENT:
            return reported
        if self.learned.counter not in reported.counters:
            reported = reported._replace(counters=(self.learned.counter,))
        return reported._replace(basis=Basis.KERNEL)


def _with_counters(old: CounterChoice, ata: Ata) -> CounterChoice:
    new = ata.choice
    theirs, ours = ata.counter(old), ata.counter(new)
    if ours is None:
        is_overturned = theirs is not None and old.basis is Basis.UNWEIGHED
    elif new.basis == old.basis and theirs is not None:
        is_overturned = not agree(theirs, ours)
    else:
        is_overturned = new.basis > old.basis or not old.counters
    if not is_overturned:
        return old
    return old._replace(counters=tuple(new.counters), basis=new.basis if ours else Basis.UNWEIGHED)


def _with_wear(old: CounterChoice, ata: Ata) -> CounterChoice:
    """A witness that is stuck, or will roll over, agrees with the others while a drive is young.
    So a later report overturns it even on a weaker basis, unless that report is a short one."""
    new = ata.choice
    theirs, ours = ata.percent_used(old), ata.percent_used(new)
    if ours is None:
        is_refused = old.wear and old.wear.name in ata.values and old.wear_basis is Basis.UNWEIGHED
        return old._replace(wear=None) if is_refused else old
    # A choice of format 1 that is near enough stays, or its history would end in a step.
    tolerance = WEAR_TOLERANCE if old.wear_basis is Basis.UNWEIGHED else 0
    if theirs is not None and abs(theirs - ours) <= tolerance:
        return old._replace(wear_basis=max(old.wear_basis, new.wear_basis))
    if old.wear is None or new.wear_basis > old.wear_basis:
        is_overturned = True
    elif theirs is None:
        is_overturned = old.wear.name in ata.values
    else:
        may_judge = new.wear_basis == old.wear_basis or PERCENT_USED in ata.values
        is_overturned = may_judge and abs(theirs - ours) > WEAR_TOLERANCE
    return old._replace(wear=new.wear, wear_basis=new.wear_basis) if is_overturned else old
