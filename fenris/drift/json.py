"""The JSON of the forecasts' accuracy and of the adviser's lift."""

from fenris.drift.rules.accuracy import Accuracy, HitRate, Model
from fenris.drift.rules.lift import Candidate
from fenris.drift.section import CAUTION, MODEL, DriftSection
from fenris.ui.json import Json, date_or_none


def status(section: DriftSection) -> Json:
    """Return the drift keys of `status --json`."""
    accuracy = section[MODEL]
    models = [_model(model) for model in accuracy.models] if accuracy else []
    return {"model_drift": models, "lift": lift_document(section)}


def accuracy_document(accuracy: Accuracy | None) -> Json:
    if accuracy is None:
        return {"hit_rates": [], "grid": [], "left_out": None}
    return {
        "hit_rates": [_hit_rate(hit) for hit in accuracy.hit_rates],
        "grid": [
            model.key._asdict() | {"days": days, "count": e.rows, "mape": e.mape, "rmse": e.rmse}
            for model in accuracy.models
            for days, e in model.grid.items()
        ],
        "left_out": {"no_actual": accuracy.unevaluated, "not_positive": accuracy.not_positive},
    }


def lift_document(section: DriftSection) -> Json:
    found = section[CAUTION]
    return {
        "caution": "active" if found and found.is_active else "dormant",
        "state": found.state if found else None,
        "candidates": [_candidate(each) for each in found.candidates] if found else [],
        "left_out": found.left_out if found else {},
    }


def _model(model: Model) -> Json:
    errors = {"recent_mape": model.recent.mape, "all_time_mape": model.all_time.mape}
    state = {
        "ratio": model.ratio,
        "state": model.state,
        "stopped_on": date_or_none(model.stopped_on),
    }
    return model.key._asdict() | errors | state


def _hit_rate(hit: HitRate) -> Json:
    figures = {"count": hit.directed, "hit_rate": hit.rate, "wilson": hit.bounds}
    return hit.key._asdict() | {"interval": hit.interval} | figures


def _candidate(found: Candidate) -> Json:
    # The detector brings in the table readers, which a workspace without verdicts never needs.
    from fenris.drift.detectors.adviser_caution import reason

    return {
        "asset": found.asset,
        "verdict": found.verdict,
        "regime": found.regime,
        "window_days": found.window,
        "count": found.size,
        "kind": found.kind,
        "hit_rate": found.hit_rate,
        "missed_up_rate": found.missed_up_rate,
        "avoided_down_rate": found.avoided_down_rate,
        "base_up": found.base_up,
        "base_down": found.base_down,
        "score": found.score,
        "accepted": found.accepted,
        "within_noise": found.within_noise,
        "reason": reason(found),
    }
