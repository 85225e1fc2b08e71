"""The one list of steps that the monitor runs all the time, and `fenris sync` once."""

from collections.abc import Callable, Sequence
from typing import NamedTuple

from fenris.monitor.actions import alerting, embedding, fleet, reconcile, sampling, storage
from fenris.monitor.actions.round import Round
from fenris.monitor.actions.sampling import SAMPLE_EVERY
from fenris.monitor.report.remote import PATIENT_SECONDS
from fenris.values.times import day_of

DUTY_PATIENCE = 120.0


class Step(NamedTuple):
    name: str
    run: Callable[[Round], None]
    every: int = 0  # seconds between runs in the monitor; 0: whenever anything has changed


def refresh_cache(round_: Round) -> None:
    today = day_of(round_.report.now)
    if not round_.dry_run and (entries := round_.reader.take_unsaved()):
        round_.workspace.cache.save(entries, today)


STEPS = (
    Step("sample", sampling.sample, SAMPLE_EVERY),
    Step("read Prometheus", fleet.read_prometheus, SAMPLE_EVERY),
    Step("revive", reconcile.revive),
    Step("reconcile", reconcile.reconcile),
    Step("advise", storage.advise),
    Step("export", fleet.export_own, SAMPLE_EVERY),
    Step("embed", embedding.embed, SAMPLE_EVERY),
    Step("alert", alerting.alert),
    Step("notify", alerting.notify, 30),
    Step("cache", refresh_cache),
)


def run(round_: Round, steps: Sequence[Step], patience: float) -> dict[str, list[str]]:
    """Run the steps as the one elected process. Gives each step's failures."""
    if round_.dry_run:
        return _run(round_, steps)
    with round_.workspace.state.elect(patience):
        return _run(round_, steps)


def sync(round_: Round) -> None:
    round_.reader.ask_databases(PATIENT_SECONDS)
    run(round_, STEPS, DUTY_PATIENCE)


def _run(round_: Round, steps: Sequence[Step]) -> dict[str, list[str]]:
    failures = {}
    for step in steps:
        before = len(round_.failures)
        with round_.despite_failure():
            step.run(round_)
        failures[step.name] = round_.failures[before:]
    return failures
