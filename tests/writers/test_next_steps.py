import shlex
import subprocess

import pytest
from hypothesis import given
from hypothesis import strategies as st
from markdown_it import MarkdownIt

from fenris.writers.rules.next_steps import BUSIEST_FILES, BY_FILE, BY_NAME, commands_in, next_step
from fenris.writers.rules.tick import File

PROFILE = "/home/a/.mozilla/firefox/x.default"


@pytest.mark.parametrize(
    ("file", "target", "advice"),
    [
        (File("/a/events.db-wal"), "a SQLite database", "synchronous=NORMAL"),
        (File("/a/events.db-journal", deleted=True), "a SQLite database", "one transaction"),
        (File("/a/events.db"), "a database file", "`file /a/events.db`"),
        (File(f"{PROFILE}/sessionstore-backups/"), "a browser's session file", "interval"),
        (File(f"{PROFILE}/cookies.sqlite-wal"), "a browser's profile", "about:config"),
        (File("/a/.cache/chromium/Default/Cache/f_01"), "a browser's cache", "--disk-cache-dir"),
        (File("/swapfile"), "swap", "zram"),
        (File("/var/log/journal/1f/system.journal"), "the journal", "rsyslog, where it runs"),
        (File("/a/app.log"), "a log", "`tail -n 20 /a/app.log`"),
        (File("/var/lib/docker/containers/1f/1f-json.log"), "a container's log", "--log-driver"),
        (File("/a/app/build/", likely=True), "build output", "tmpfs"),
        (File("/a/.cache/pip/x"), "a cache", "too small"),
        (File("/tmp/#12", deleted=True), "a deleted temporary file", "TMPDIR"),
        (File("/a/debian.qcow2"), "a VM's disk image", "virsh"),
    ],
)
def test_what_is_seen_comes_before_the_name(file, target, advice):
    step = next_step("Baloo", [File("/a/other"), file])
    assert step.target == target
    assert advice in step.text


def test_a_file_in_its_hands_comes_before_a_likely_one():
    assert next_step("x", [File("/a/b.db-wal", likely=True), File("/a/b.log")]).target == "a log"


def test_a_container_is_looked_at_by_its_name_unless_that_is_no_name():
    assert next_step("Docker web-1").commands == ("docker logs --tail 20 web-1",)
    assert next_step("Docker --help; id").commands == ("docker stats --no-stream",)


def test_nobody_is_sent_to_look_for_files_that_are_known():
    assert next_step("x").commands == (BUSIEST_FILES,)
    assert next_step("x", [File("/a/film.mkv")]).commands == ()


@pytest.mark.parametrize("path", ["/var/lib/containerd/x/y", "/var/lib/containers/storage/x"])
def test_a_pod_is_not_looked_for_with_docker_or_podman(path):
    [command] = next_step("Kubernetes", [File(path)]).commands
    assert command.startswith("kubectl ")


def test_settings_paths_and_escaped_text_are_no_commands():
    text = (
        "`LogLevelMax=` `PRAGMA a=b` `/a/sudo x` \\`sudo id\\` `/a\\` `vmstat 5`\n```sh\na | b\n```"
    )
    assert commands_in(text) == ["vmstat 5", "a | b"]


def test_every_command_is_whole_to_a_shell():
    texts = [f"{step.look.format('x')} {step.text}" for step in (*BY_FILE, *BY_NAME)]
    commands = commands_in("\n".join(texts))
    assert len(commands) > 10
    assert subprocess.run(["sh", "-n"], input="\n".join(commands), text=True).returncode == 0


def test_a_command_reads_the_very_file_whatever_its_name(tmp_path):
    log = tmp_path / "-n it's $(touch x) {0} \\ *.log"
    log.write_text("said\n")
    [command] = next_step("x", [File(str(log))]).commands
    assert subprocess.check_output(command, shell=True, cwd=tmp_path) == b"said\n"
    assert list(tmp_path.iterdir()) == [log]


@given(st.sampled_from(["/", "-", ""]), st.text("`\n\\'\" $;*<a-\x1b", max_size=8))
def test_a_path_is_one_word_of_a_command_or_is_left_out(start, name):
    path = f"{start}{name}.log"
    step = next_step("x", [File(path)])
    [paragraph] = MarkdownIt().parseInline(step.text)
    shown = [token.content for token in paragraph.children if token.type == "code_inline"]
    assert shown == list(step.commands)
    assert [shlex.split(command) for command in shown] in ([], [["tail", "-n", "20", path]])
