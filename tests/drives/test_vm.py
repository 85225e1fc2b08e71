"""The real smartctl and a real kernel, on emulated NVMe drives."""

import json
import shlex
import subprocess
import sys
import tempfile

import pytest

from fenris.core.figures import MB
from fenris.service.units import SCRIPT, TEMPLATES
from tests.support import AS_NOBODY, CHECKOUT, FENRIS, program, shared

pytestmark = pytest.mark.slow

PRELUDE = f"""
set -e
fenris() {{ {shlex.join(FENRIS)} --dir $ws "$@"; }}
drive() {{ echo /dev/$(basename $(dirname $(grep -l $1 /sys/class/nvme/*/serial)))n1; }}
fill() {{ dd if=/dev/zero of=$(drive $1) bs=1000448 count=$2 oflag=direct status=none; }}
"""


@pytest.fixture
def vm():
    """The VM has a /tmp of its own, so the checkout is shared with it, wherever that lies."""
    for name in ("qemu-system-x86_64", "smartctl"):
        program(name)

    def boot(script, *options):
        command = [shared("tools/nvme-vm"), "--share", CHECKOUT, "--timeout", "900", *options]
        script = f"{PRELUDE}ws={scratch}\n{script}\nfenris status --json"
        done = subprocess.run([*command, "--", script], capture_output=True, text=True)
        assert done.returncode == 0, done.stderr
        return {d["serial"]: d for d in json.loads(done.stdout[done.stdout.index("{") :])["drives"]}

    with tempfile.TemporaryDirectory(prefix=".vm-", dir=CHECKOUT) as scratch:
        yield boot


def test_writes_are_counted_and_each_serial_keeps_its_own_history(vm):
    script = "fill AAA 100; fenris collect; fill AAA 100; fill BBB 7; fenris collect"
    drives = vm(script, "--serials", "AAA,BBB")
    assert drives["AAA"]["lifetime_bytes"] == pytest.approx(200 * MB, rel=0.01)
    # The emulated counters start from zero at each boot, which is a reset: it gives no life back.
    script = "fill AAA 1; fill BBB 20; fill NEW 3; fenris collect"
    drives = vm(script, "--serials", "BBB,AAA,NEW")
    totals = {serial: drive["lifetime_bytes"] / MB for serial, drive in drives.items()}
    assert totals == pytest.approx({"AAA": 200, "BBB": 20, "NEW": 3}, abs=1)


def test_after_the_privileged_script_a_plain_users_sync_has_the_full_reading(vm):
    plain = f"{shlex.join([sys.executable, '-c', AS_NOBODY])} --dir /tmp/ws"
    script = f"fill AAA 50; sh {TEMPLATES / SCRIPT}; {plain} sync; ws=/tmp/ws"
    drive = vm(script, "--serials", "AAA")["AAA"]
    assert (drive["source"], drive["percent_used"]) == ("service", 0)
    assert drive["lifetime_bytes"] == pytest.approx(50 * MB, rel=0.02)


def test_with_cgroup_v2_a_writer_that_has_exited_is_named_and_counted_once(vm):
    script = """
    mount -t cgroup2 none /sys/fs/cgroup
    top=/sys/fs/cgroup
    mkdir -p $top/system.slice/backup.service $top/system.slice/brief.service
    echo +io >$top/cgroup.subtree_control; echo +io >$top/system.slice/cgroup.subtree_control
    within() { (echo $BASHPID >$top/system.slice/$1.service/cgroup.procs; fill AAA $2); }
    within backup 5; fenris collect
    within backup 120; within brief 30; rmdir $top/system.slice/brief.service
    fenris collect
    """
    drives = vm(script, "--serials", "AAA,BBB")
    writers = [(w["name"], w["bytes"] / MB) for w in drives["AAA"]["writers"]]
    assert writers[0] == ("backup", pytest.approx(120, rel=0.1))
    # Whether a removed group's bytes stay in its slice depends on the kernel; they are never lost.
    assert writers[1][0] in ("system services", "commands run by bash", "unattributed")
    assert sum(written for _, written in writers) == pytest.approx(150, rel=0.02)
    assert drives["BBB"]["writers"] == []
