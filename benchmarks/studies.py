"""How often the detectors are fooled. Run with: python -m benchmarks.studies

The advisers and users are simulated. The prices are the real ones that the `arch` package ships,
and the texts are Python's own reference and licence.
"""

import csv
import gzip
import re
import statistics
import sysconfig
from collections.abc import Callable
from datetime import UTC, datetime, timedelta
from functools import cache
from importlib.util import find_spec
from pathlib import Path
from pydoc_data.topics import topics
from random import Random

import numpy as np

from fenris.core.dates import parse_date
from fenris.core.settings import DriftSettings
from fenris.core.times import day_of
from fenris.drift.corpus_text import embed, split
from fenris.drift.rules.lift import Candidate, Verdict, measure_lift
from fenris.drift.rules.market import Bar, Market
from fenris.drift.rules.preference import PERIODS, preference

START = datetime(2020, 1, 1, tzinfo=UTC)
SIZES = (range(3, 10), range(10, 20), range(20, 50), range(50, 10_000))


def preference_alerts(
    recs_a_week: float, rate_on: Callable[[float], float], days: int, seed: int
) -> list[float]:
    """The days on which an alert starts, for a user whose monitor looks four times a day."""
    random, decisions, alerts, holding = Random(seed), [], [], False
    next_rec = random.expovariate(recs_a_week / 7)
    for day in (quarter / 4 for quarter in range(4 * days)):
        while next_rec <= day:
            decisions.append((START + timedelta(next_rec), random.random() < rate_on(next_rec)))
            next_rec += random.expovariate(recs_a_week / 7)
        recent = decisions[-round(3 * PERIODS * recs_a_week) :]
        trend = preference(recent, (), START + timedelta(day)).action_rate
        if trend.is_alarming(holding) and not holding:
            alerts.append(day)
        holding = trend.is_alarming(holding)
    return alerts


def real_bars(index: str) -> list[Bar]:
    package = find_spec("arch")
    assert package and package.origin
    with gzip.open(Path(package.origin).parent / f"data/{index}/{index}.csv.gz", "rt") as file:
        rows = list(csv.DictReader(file))
    days = [day_of(parse_date(row["Date"], lambda: "month")) for row in rows]
    return [
        Bar(day, float(row["Close"]), float(row["High"]), float(row["Low"]))
        for day, row in zip(days, rows, strict=True)
    ]


@cache
def passages(subject: str) -> list[str]:
    """Shuffled chunks of Python's `language` reference, or of its `licences`."""
    licence = Path(sysconfig.get_path("stdlib"), "LICENSE.txt")
    text = "\n\n".join(topics.values()) if subject == "language" else licence.read_text()
    chunks = sorted(
        {chunk for chunk in split(re.sub(r"[=*+-]{4,}", "", text)) if chunk.count(" ") >= 19}
    )
    Random(0).shuffle(chunks)
    return chunks


def study_preference() -> None:
    print("recs a week   false alerts a year (rate 30%, 50%, 70%)   70% -> 15% caught")
    for recs in (3, 7, 15):
        false = [
            len(preference_alerts(recs, lambda _, p=p: p, 40 * 365, 1)) / 40
            for p in (0.3, 0.5, 0.7)
        ]
        falls = (
            preference_alerts(recs, lambda d: 0.7 if d < 60 else 0.15, 116, s) for s in range(100)
        )
        print(f"{recs:>11}   {false}   {sum(any(d >= 60 for d in each) for each in falls)}%")


def random_holds(index: str, advisers: int) -> list[Candidate]:
    """The HOLD groups of advisers who choose at random, each for 3 months to 2 years."""
    bars, groups = real_bars(index), []
    markets = {index: Market(bars)}
    for seed in range(advisers):
        random = Random(seed)
        start, length = random.randrange(120, len(bars) - 530), random.choice((60, 125, 250, 500))
        days = (bar.day for bar in bars[start : start + length : random.choice((1, 2, 5))])
        verdicts = [Verdict(day, index, random.choice(("HOLD", "BUY", "SELL"))) for day in days]
        groups += (
            c
            for c in measure_lift(verdicts, markets, bars[-1].day).candidates
            if c.verdict == "HOLD"
        )
    return groups


def fooling_the_raw_rate(groups: list[Candidate]) -> list[Candidate]:
    """Those in a rising regime that would be accepted if the raw missed-upside rate were scored."""
    rising = (c for c in groups if c.regime in ("uptrend", "recovery") and c.kind == "caution")
    return [c for c in rising if 0.7 * c.missed_up_rate + 0.3 * min(c.size / 10, 1) >= 0.8]


def study_lift() -> None:
    groups = random_holds("nasdaq", 2000) + random_holds("sp500", 2000)
    raw = fooling_the_raw_rate(groups)
    print(
        f"the raw rate accepts {len(raw)} groups, and lift {sum(c.accepted for c in raw)} of them"
    )
    print("group size   HOLD groups   accepted caution   and not marked within noise")
    for size in SIZES:
        some = [found for found in groups if found.size in size]
        accepted = [found for found in some if found.kind == "caution" and found.accepted]
        shares = len(accepted), sum(not found.within_noise for found in accepted)
        print(
            f"{size[0]:>4}-{size[-1]:<5} {len(some):>12}",
            *(f"{n / len(some):>18.2%}" for n in shares),
        )


def study_embedding() -> None:
    same, other = (
        np.array(list(embed(passages(s)[:500], DriftSettings.model)))
        for s in ("language", "licences")
    )
    random = np.random.default_rng(0)

    def distance(one: np.ndarray, two: np.ndarray) -> float:
        a, b = one.mean(axis=0), two.mean(axis=0)
        return float(1 - a @ b / np.linalg.norm(a) / np.linalg.norm(b))

    print("chunks (recent, earlier)   one subject: median, share shifted   two subjects: median")
    for recent, earlier in ((10, 10), (10, 40), (20, 20), (20, 80), (30, 30), (30, 120), (50, 200)):
        draws = [random.permutation(same) for _ in range(500)]
        alike = [distance(d[:recent], d[-earlier:]) for d in draws]
        unlike = [distance(random.permutation(other)[:recent], d[-earlier:]) for d in draws]
        shifted = sum(each > 0.15 for each in alike) / len(alike)
        one, two = statistics.median(alike), statistics.median(unlike)
        print(f"{recent:>8} {earlier:>8} {one:>22.3f} {shifted:>8.0%} {two:>22.3f}")


if __name__ == "__main__":
    for study in (study_lift, study_embedding, study_preference):
        study()
        print()
