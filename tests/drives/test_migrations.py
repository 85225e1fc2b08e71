"""Health alerts that format 1 kept for a whole drive become one for each symptom."""

import pytest

from fenris.alerts import store as alerts
from fenris.drives.store.migrations import split_whole_drive_alerts


@pytest.mark.parametrize(
    ("text", "topics"),
    [
        ("media errors grew by 1, to 1", ["media_errors"]),
        ("its own self-assessment is FAILED; media errors grew by 1", ["failing", "media_errors"]),
        ("critical warning: temperature out of range", ["hot"]),
        ("critical warning: temperature out of range, read-only", ["critical_warning"]),
    ],
)
def test_a_whole_drive_alert_is_split_once_and_sent_once(space, text, topics):
    with space.workspace().state.writing() as db:
        alerts.start(db, "drive_health", "drive/ssd/", f"ssd: {text}", 1, ["receiver"])
        split_whole_drive_alerts(db)
        split = alerts.load(db)
        split_whole_drive_alerts(db)
        assert alerts.load(db) == split
    assert [alert.subject for alert in split] == [f"drive/ssd/{topic}" for topic in topics]
    assert [to for alert in split for to in alert.unsent] == ["receiver"]


def test_an_acknowledgement_holds_for_each_symptom_and_other_kinds_are_left(space):
    text = "ssd: its own self-assessment is FAILED; media errors grew by 1"
    with space.workspace().state.writing() as db:
        alerts.start(db, "drive_health", "drive/ssd/", text, 1, [])
        alerts.start(db, "short_lifespan", "drive/ssd/", text, 1, [])
        alerts.acknowledge(db, 1, 2)
        split_whole_drive_alerts(db)
        found = {alert.subject: alert.acknowledged_at for alert in alerts.load(db)}
    assert found == {"drive/ssd/failing": 2, "drive/ssd/media_errors": 2, "drive/ssd/": None}
