"""A preview takes a short cut to a rec's body, which must give what parsing the file gives."""

import pytest
from hypothesis import given
from hypothesis import strategies as st

from fenris.recs.section import RecsSection
from fenris.recs.text import body_of, text_of

HEAD = "---\nid: a\ntitle: A\nstatus: open\ncreated_at: 2026-06-14\n---\n"
PIECES = ("word", "é漢", "\n", "\r\n", " ", "    code", "---", "```", "# Title", "\t")


def read(space, content):
    path = space.write("recs/home/a.md", content)
    report = space.report()
    [rec] = report[RecsSection].queue.recs
    return path, report, rec


@given(body=st.lists(st.sampled_from(PIECES)).map("".join), is_fenced=st.booleans())
def test_it_is_the_body_that_parsing_gives(space, body, is_fenced):
    content = f"````markdown\n{HEAD}{body}\n````\n" if is_fenced else HEAD + body
    _, report, rec = read(space, content)
    assert body_of(report[RecsSection], rec) == text_of(report[RecsSection], rec).body


@pytest.mark.parametrize("later", ["New advice.", "Longer. Old advice!", "No.", ""])
def test_a_body_that_changed_since_the_report_is_shown_as_it_is_now(space, later):
    path, report, rec = read(space, f"{HEAD}Old advice.\n")
    assert body_of(report[RecsSection], rec) == "Old advice."
    path.write_text(f"{HEAD}{later}\n")
    assert body_of(report[RecsSection], rec) == later


def test_a_file_that_is_gone_is_named(space):
    path, report, rec = read(space, f"{HEAD}Old advice.\n")
    path.unlink()
    assert path.name in body_of(report[RecsSection], rec)
