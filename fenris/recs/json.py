"""Recs and trades."""

from datetime import datetime

from fenris.core.times import iso
from fenris.recs.details import RecDetail
from fenris.recs.rules.rec import Rec, Status
from fenris.ui.json import Json, float_or_none, iso_or_none
from fenris.value.rules.value import Trade


def rec_document(found: Rec, now: datetime) -> Json:
    state = found.state
    has_woken = state.status is Status.SNOOZED and not state.is_snoozed(now)
    return {
        "id": found.id,
        "door": found.door,
        "title": found.title,
        "created_at": iso(found.created_at),
        "status": Status.OPEN if has_woken else state.status,
        "acted_disposition": state.disposition,
        "acted_at": iso_or_none(state.acted_at),
        "subjective_fit_1_5": state.fit,
        "outcome_note": state.note,
        "snoozed_until": None if has_woken else iso_or_none(state.snoozed_until),
        "snooze_count": state.snooze_count,
        "signals_fired": found.signals,
        "drift_score": found.drift_score,
        "drift_after": found.drift_after,
        "outcome_value": found.outcome_value,
        "confidence": found.confidence,
        "dedupe_key": found.dedupe_key,
        "path": found.path,
        "row_id": found.row_id,
    }


def rec_detail_document(detail: RecDetail, now: datetime) -> Json:
    return rec_document(detail.rec, now) | {
        "body": detail.text.body,
        "keys": detail.text.keys,
        "evidence": detail.evidence,
        "hypotheses": [
            {"id": h.id, "match_type": h.match, "title": h.title, "status": h.status}
            for h in detail.links
        ],
        "trades": [
            {"id": t.id, "rec_influence_kind": t.influence, "pnl": t.pnl, "currency": t.currency}
            for t in detail.trades
        ],
    }


def trade_document(trade: Trade) -> Json:
    return {
        "id": trade.id,
        "ticker": trade.ticker,
        "side": trade.side,
        "qty": float_or_none(trade.qty),
        "entry_price": float_or_none(trade.entry_price),
        "entry_at": iso_or_none(trade.entry_at),
        "exit_price": float_or_none(trade.exit_price),
        "exit_at": iso_or_none(trade.exit_at),
        "pnl": trade.pnl,
        "currency": trade.currency,
        "related_rec_id": trade.rec_id,
        "rec_influence_kind": trade.influence,
    }
