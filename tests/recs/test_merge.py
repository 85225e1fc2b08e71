import pytest

from fenris.recs.rules.merge import Agreement, MergedState, as_if_stored, dated, merge
from fenris.recs.rules.rec import Disposition, State, Status
from tests.support import NOW, ago

EVERY_KEY = State._fields
FEW_KEYS = ("status", "disposition")
OPEN = State()
SNOOZED = State(Status.SNOOZED, snoozed_until=ago(-1), snooze_count=1)
SKIPPED = State(Status.ACTED, Disposition.SKIPPED, ago(2))
DISMISSED = State(Status.DISMISSED, Disposition.DISMISSED, ago(1))


def first_contact(file, row, shared=EVERY_KEY):
    return merge(file, row, Agreement(), shared)


@pytest.mark.parametrize(("in_file", "in_row"), [(3, 1), (1, 3)])
@pytest.mark.parametrize(("file", "row"), [(OPEN, SKIPPED), (SKIPPED, OPEN)])
def test_first_contact_keeps_the_higher_snooze_count_whoever_wins(file, row, in_file, in_row):
    merged = first_contact(file._replace(snooze_count=in_file), row._replace(snooze_count=in_row))
    assert merged.state == SKIPPED._replace(snooze_count=3)


@pytest.mark.parametrize(
    ("file", "row", "file_wins"),
    [
        (SNOOZED, OPEN._replace(snooze_count=1), True),
        (SNOOZED, OPEN._replace(snooze_count=2), False),
        (OPEN._replace(snooze_count=1), SNOOZED, False),
        (OPEN._replace(snooze_count=2), SNOOZED, True),
        (SNOOZED._replace(snoozed_until=ago(-5)), SNOOZED, False),
    ],
)
def test_at_first_contact_more_snoozes_win_then_a_snooze_then_the_row(file, row, file_wins):
    assert first_contact(file, row) == MergedState(file if file_wins else row, ahead=file_wins)


def test_at_first_contact_a_value_beats_a_blank_and_the_row_beats_the_file():
    file = SKIPPED._replace(fit=2, note="file")
    row = SKIPPED._replace(acted_at=None, note="row")
    assert first_contact(file, row) == MergedState(file._replace(note="row"), ahead=True)


def test_a_decision_takes_no_time_from_a_snooze():
    row = SKIPPED._replace(acted_at=None, snooze_count=1)
    assert first_contact(SNOOZED._replace(acted_at=NOW), row) == MergedState(row)


def test_a_decision_that_is_owed_is_sent_even_at_first_contact():
    assert merge(SKIPPED, OPEN, Agreement(owed=True), EVERY_KEY) == MergedState(SKIPPED)


@pytest.mark.parametrize("agreed", [Agreement(), Agreement(OPEN)])
def test_of_two_decisions_the_rows_wins_and_the_files_fit_and_note_fall_with_it(agreed):
    file, row = SKIPPED._replace(fit=2, note="file"), DISMISSED._replace(acted_at=None)
    assert merge(file, row, agreed, FEW_KEYS) == MergedState(row, overruled=True)


def test_each_side_keeps_its_changes_and_the_row_wins_a_key_that_both_changed():
    file, row = SKIPPED._replace(fit=2, note="file"), SKIPPED._replace(note="row")
    assert merge(file, row, Agreement(SKIPPED), EVERY_KEY) == MergedState(row._replace(fit=2))


@pytest.mark.parametrize("file_decided", [True, False])
def test_a_decision_beats_a_snooze_and_keeps_its_count_and_note(file_decided):
    snoozed = SNOOZED._replace(note="later")
    file, row = (SKIPPED, snoozed) if file_decided else (snoozed, SKIPPED)
    expected = SKIPPED._replace(note="later", snooze_count=1)
    assert merge(file, row, Agreement(OPEN), EVERY_KEY) == MergedState(expected)


def test_an_old_open_copy_gets_back_the_decision_and_what_only_the_file_held():
    agreed, row = SKIPPED._replace(fit=4), SKIPPED._replace(acted_at=None)
    assert merge(OPEN, row, Agreement(agreed), FEW_KEYS) == MergedState(agreed)


@pytest.mark.parametrize("row", [OPEN, DISMISSED])
def test_a_file_that_has_not_changed_follows_its_row(row):
    assert merge(SKIPPED, row, Agreement(SKIPPED), EVERY_KEY) == MergedState(row)


def test_an_undo_that_is_owed_reopens_a_row_that_has_not_changed():
    assert merge(OPEN, SKIPPED, Agreement(SKIPPED, owed=True), EVERY_KEY) == MergedState(OPEN)


def test_an_old_copy_does_not_bring_back_a_withdrawn_decision_but_deciding_again_does():
    withdrawn = Agreement(SKIPPED).renewed(OPEN, "row")
    again = SKIPPED._replace(acted_at=NOW)
    assert merge(SKIPPED, OPEN, withdrawn, EVERY_KEY) == MergedState(OPEN)
    assert merge(again, OPEN, withdrawn, EVERY_KEY) == MergedState(again)


def test_the_newest_twenty_withdrawn_decisions_that_have_a_time_are_remembered():
    timed = [SKIPPED._replace(acted_at=ago(hours=n)) for n in range(1, 22)]
    untimed = SKIPPED._replace(acted_at=None)
    agreed = Agreement(owed=True).renewed(DISMISSED, "row", *timed, untimed, DISMISSED)
    assert [at for _, at in agreed.retired] == [state.acted_at for state in timed[1:]]
    assert not agreed.owed


def test_a_table_with_no_end_for_a_snooze_leaves_snoozing_to_the_file():
    assert as_if_stored(OPEN, SNOOZED, FEW_KEYS) == SNOOZED
    assert as_if_stored(OPEN, SNOOZED, EVERY_KEY) == OPEN
    assert as_if_stored(SKIPPED, SNOOZED, FEW_KEYS).status is Status.ACTED


@pytest.mark.parametrize(
    ("file", "agreed", "shared", "at"),
    [
        (OPEN, OPEN, FEW_KEYS, NOW),
        (OPEN, OPEN, EVERY_KEY, SKIPPED.acted_at),
        (OPEN, None, FEW_KEYS, SKIPPED.acted_at),
        (OPEN, SKIPPED, FEW_KEYS, SKIPPED.acted_at),
        (SKIPPED, OPEN, FEW_KEYS, SKIPPED.acted_at),
    ],
)
def test_only_a_decision_seen_arriving_with_no_time_dates_from_now(file, agreed, shared, at):
    assert dated(MergedState(SKIPPED), file, Agreement(agreed), shared, NOW).acted_at == at
