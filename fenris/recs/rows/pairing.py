"""What the files and the rows of a database door come to together."""

from collections.abc import Mapping, Sequence

from fenris.core.context import DatabaseResult
from fenris.recs.rows.rows import DoorRows, RecRow, paired
from fenris.recs.rules.merge import Agreement, merge, restamped, unstamped
from fenris.recs.rules.rec import Rec
from fenris.recs.section import Pair, Pairing

ROW_FILLS = (
    "signals",
    "drift_score",
    "drift_breakdown",
    "drift_after",
    "outcome_value",
    "outcome_currency",
    "confidence",
    "hypothesis_ids",
    "dedupe_key",
)


def pairing_of(
    files: Sequence[Rec], answer: DatabaseResult[DoorRows], agreed: Mapping[str, Agreement]
) -> Pairing:
    fetched = answer.value
    if fetched is None:
        alone = {rec.id: Pair(rec, None, agreed.get(rec.id, Agreement()), None) for rec in files}
        return Pairing(None, alone, answer.error)
    pairs = {}
    for file, row in paired(files, fetched.rows.rows):
        id_ = _either(file, row).id
        agreement = agreement_for(row, agreed.get(id_))
        when_read = fetched.agreed.get(id_, Agreement())
        if row and agreement.state and agreement.state != when_read.state:
            # The row has been written since it was read.
            row = row._replace(rec=row.rec._replace(state=unstamped(agreement.state)))
        merged = None
        if file and row:
            merged = merge(file.state, row.rec.state, agreement, fetched.rows.shared)
        pairs[id_] = Pair(file, row, agreement, merged)
    ahead = sum(pair.merged.ahead for pair in pairs.values() if pair.merged)
    return Pairing(fetched.rows, pairs, None, ahead)


def _either(file: Rec | None, row: RecRow | None) -> Rec:
    if file:
        return file
    assert row is not None
    return row.rec


def agreement_for(row: RecRow | None, agreed: Agreement | None) -> Agreement:
    """What was agreed with another row says nothing about this one."""
    if agreed is None or (row and agreed.row_id not in (None, row.rec.id)):
        return Agreement()
    return agreed


def joined(pair: Pair) -> Rec:
    file, row = pair.file, pair.row
    if file is None:
        rec = _either(file, row)
        return rec._replace(state=restamped(rec.state, pair.agreed))
    if row is None or pair.merged is None:
        return file._replace(row_id=pair.agreed.row_id)
    blanks = {key: getattr(row.rec, key) for key in ROW_FILLS if getattr(file, key) in (None, ())}
    if file.undated and not row.rec.undated:
        blanks["created_at"] = row.rec.created_at
    if file.title == file.id:
        blanks["title"] = row.rec.title
    return file._replace(**blanks, state=pair.merged.state, row_id=row.rec.id)
