"""Both sources of file events name what changed."""

import contextlib
import os
import sys
from pathlib import Path

import pytest

from fenris.app.monitor import file_events

QUEUE_LIMIT = Path("/proc/sys/fs/inotify/max_queued_events")


@pytest.fixture
def stop():
    with contextlib.closing(file_events.Stop()) as stop:
        yield stop


@pytest.fixture(params=[sys.platform, "darwin"])
def bursts(request, monkeypatch, tmp_path, stop):
    (tmp_path / "old.md").touch()
    with monkeypatch.context() as patched:
        patched.setattr(sys, "platform", request.param)
        found = file_events.bursts([tmp_path], 100, stop)
    with contextlib.closing(found):
        assert next(found) == set()
        yield found


@pytest.mark.parametrize(
    "change",
    [
        lambda path: path.write_text("more"),
        lambda path: path.chmod(0o600),
        lambda path: path.rename(path.with_name("new.md")),
        Path.unlink,
    ],
)
def test_a_changed_file_is_named(bursts, tmp_path, change):
    change(tmp_path / "old.md")
    assert str(tmp_path / "old.md") in next(bursts)


def test_opening_a_file_is_no_event(bursts, tmp_path):
    os.close(os.open(tmp_path / "old.md", os.O_RDWR))
    assert next(bursts) == set()


def test_a_stop_ends_the_bursts(bursts, stop):
    stop.set()
    assert list(bursts) == []


def test_a_missing_folder_is_an_error(tmp_path, stop):
    with pytest.raises(FileNotFoundError):
        next(file_events.bursts([tmp_path / "gone"], 100, stop))


def test_lost_events_name_the_folder(tmp_path, stop):
    if not QUEUE_LIMIT.exists() or (limit := int(QUEUE_LIMIT.read_text())) > 100_000:
        pytest.skip("there is no inotify queue that is quick to fill")
    with contextlib.closing(file_events.bursts([tmp_path], 0, stop)) as bursts:
        next(bursts)
        for number in range(limit + 1):
            (tmp_path / str(number % 2)).touch()
        assert str(tmp_path) in next(bursts)
