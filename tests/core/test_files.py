import fcntl
import os
from concurrent.futures import ThreadPoolExecutor

import pytest

from fenris.core import files
from fenris.core.files import Busy, locked


def test_the_bytes_are_synced_before_the_rename_and_the_folder_after_it(tmp_path, monkeypatch):
    path, synced = tmp_path / "rec.md", []
    path.write_bytes(b"old")

    def record(descriptor):
        found = os.fstat(descriptor)
        synced.append((found.st_ino, found.st_size, path.read_bytes()))

    monkeypatch.setattr(os, "fsync", record)
    files.replace(path, b"newer")
    assert synced == [
        (path.stat().st_ino, len(b"newer"), b"old"),
        (tmp_path.stat().st_ino, tmp_path.stat().st_size, b"newer"),
    ]


def take(path):
    with locked(path, 0):
        return "taken"


def test_a_thread_may_nest_a_lock_and_others_wait_for_the_outer_one(tmp_path):
    path = tmp_path / "write.lock"
    with ThreadPoolExecutor(1) as other:
        with locked(path, 0):
            assert take(path) == "taken"
            assert isinstance(other.submit(take, path).exception(), Busy)
        assert other.submit(take, path).result() == "taken"


def test_a_lock_and_a_plain_flock_exclude_each_other(tmp_path):
    """An older Fenris locks with flock, and may be running beside this one."""
    path = tmp_path / "write.lock"
    take(path)
    with path.open("r+b") as file:
        with locked(path, 0), pytest.raises(BlockingIOError):
            fcntl.flock(file, fcntl.LOCK_EX | fcntl.LOCK_NB)
        fcntl.flock(file, fcntl.LOCK_EX | fcntl.LOCK_NB)
        with pytest.raises(Busy, match="another Fenris holds"):
            take(path)


@pytest.mark.skipif(os.geteuid() != 0, reason="needs root")
def test_a_lock_that_root_makes_belongs_to_the_workspaces_owner(tmp_path):
    os.chown(tmp_path, 65534, 65534)
    take(tmp_path / ".fenris/write.lock")
    assert [path.stat().st_uid for path in tmp_path.rglob("*")] == [65534, 65534]
