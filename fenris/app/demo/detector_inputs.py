"""The demo's predictions, vectors, verdicts and prices: each detector in each of its states."""

import json
import math
from datetime import datetime, timedelta
from random import Random
from typing import NamedTuple

from fenris.core.csv_output import to_csv
from fenris.core.times import iso

DIMENSIONS = 16
PRICE_DAYS = 420
WAVE_DAYS = 44


class DemoModel(NamedTuple):
    ticker: str
    name: str
    days: int
    usual_error: float
    recent_error: float  # in the last month


MODELS = (
    DemoModel("CHIP", "base", days=300, usual_error=0.015, recent_error=0.031),
    DemoModel("CHIP", "blend", days=300, usual_error=0.014, recent_error=0.014),
    DemoModel("INDEX", "base", days=300, usual_error=0.008, recent_error=0.008),
    DemoModel("INDEX", "new", days=8, usual_error=0.01, recent_error=0.01),
)


def tables(random: Random, now: datetime) -> dict[str, str]:
    return {
        "predictions.csv": _predictions(random, now),
        "embeddings/finance.jsonl": _vectors(random, now, turn=0.1),
        "embeddings/fitness.jsonl": _vectors(random, now, turn=1.3),
        **_market(random, now),
    }


def _predictions(random: Random, now: datetime) -> str:
    rows = []
    for model in MODELS:
        price = 100.0
        for ago in range(model.days, 0, -1):
            baseline, price = price, price * (1 + random.gauss(0.0005, 0.015))
            error = model.recent_error if ago < 30 else model.usual_error
            predicted, at = price * (1 + random.gauss(0, error)), now - timedelta(days=ago)
            figures = (round(figure, 2) for figure in (predicted, price, baseline))
            rows.append((model.ticker, "5", model.name, "1d", *figures, iso(at)))
    names = ("ticker", "horizon", "model", "interval", "predicted", "actual", "baseline")
    return to_csv((*names, "evaluated_at"), rows)


def _vectors(random: Random, now: datetime, turn: float) -> str:
    """Return vectors about one subject, whose last week leans towards another by `turn`."""
    subject, other = ([random.gauss(0, 1) for _ in range(DIMENSIONS)] for _ in range(2))
    lines = []
    for hours in range(35 * 24, 0, -4):
        lean = turn if hours < 7 * 24 else 0
        centre = [a + lean * b for a, b in zip(subject, other, strict=True)]
        vector = [round(each + random.gauss(0, 0.8), 3) for each in centre]
        lines.append(json.dumps({"at": iso(now - timedelta(hours=hours)), "vector": vector}))
    return "\n".join(lines) + "\n"


def _market(random: Random, now: datetime) -> dict[str, str]:
    """Return prices that move in waves, and verdicts that tend to hold just as they rise."""
    prices, verdicts = [], []
    for ago in range(PRICE_DAYS, 0, -1):
        date, phase = (now - timedelta(days=ago)).date(), -2 * math.pi * ago / WAVE_DAYS
        close = 100 + 3.5 * math.sin(phase) + random.gauss(0, 0.3)
        prices.append((date, round(close, 2)))
        if ago % 3 == 0 and ago < PRICE_DAYS - 120:
            holds = random.random() < (0.85 if math.cos(phase + 0.5) > 0.3 else 0.1)
            verdict = "HOLD" if holds else "TRIM"
            verdicts.append(json.dumps({"date": str(date), "asset": "INDEX", "verdict": verdict}))
    return {
        "prices/INDEX.csv": to_csv(("date", "close"), prices),
        "verdicts.jsonl": "\n".join(verdicts) + "\n",
    }
