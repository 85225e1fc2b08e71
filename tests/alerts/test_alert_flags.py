"""The flags of `alerts`, before and after its subcommands."""

import json

import pytest

from tests.support import NO_SAMPLING, free_port


@pytest.fixture
def alerted(space):
    space.settings(NO_SAMPLING)
    space.decided("sssss", "home")
    space.decided("sssss", "work")
    space.run("sync")
    return space


@pytest.mark.parametrize("command", ["alerts --json ack 1", "alerts ack 1 --json"])
def test_an_acknowledged_alert_is_printed_as_the_list_has_it(alerted, command):
    printed = json.loads(alerted.run(*command.split()).stdout)
    assert (printed["id"], printed["state"]) == (1, "acknowledged")
    assert printed in alerted.json("alerts", "--all")


def test_all_before_a_subcommand_is_named_and_acknowledges_no_other_alert(alerted):
    assert "--all only widens the list" in alerted.run("alerts", "--all", "ack", 1).stderr
    assert [alert["id"] for alert in alerted.json("alerts")] == [2]


@pytest.mark.parametrize("command", ["alerts --json test", "alerts test --json"])
def test_a_test_gives_each_receivers_result_as_json(space, receiver, command):
    urls = [receiver.url, f"json://127.0.0.1:{free_port()}"]
    space.settings(f"{NO_SAMPLING}[alerts]\nnotify = {json.dumps(urls)}\n")
    space.now = None
    taken, refused = json.loads(space.run(*command.split(), status=1).stdout)
    assert taken == {"receiver": 1, "error": None, "sent": []}
    assert refused["receiver"] == 2 and "receiver 2" in refused["error"]
