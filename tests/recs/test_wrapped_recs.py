"""Recs as assistants, chat windows and word processors hand them over."""

import pytest
from hypothesis import given
from hypothesis import strategies as st

from fenris.core.problems import BadInput
from fenris.recs.markdown import frontmatter, patches
from tests.support import NOW

NBSP, ZWSP, EM, EN = "\u00a0", "\u200b", "\u2014", "\u2013"
KEYS = "id: a\ntitle: Buy fund #2\nstatus: open\n"
VALUES = {"id": "a", "title": "Buy fund #2", "status": "open"}
BODY = "Why.\n\n```sh\nsell\n```"
REC = f"---\n{KEYS}---\n{BODY}\n"
LEADS = (
    "",
    "\n \n",
    f"{ZWSP}\ufeff{NBSP}\n",
    "<!-- a\n---\nb -->\n\n<!-- c -->\n",
    "Sure! Here is your rec:\n\n",
    "Here it is.\n\n---\n\n",
)
LAYOUTS = (
    "---\n{keys}---\n{body}\n",
    f"{EM}-\n{{keys}}{EN * 3}{NBSP}\n{{body}}\n",
    f"{EM}\n{{keys}}{ZWSP}---{ZWSP}\n{{body}}",
    "```markdown\n---\n{keys}---\n{body}\n```\n",
    "````md\n\n---\n{keys}---\n\n{body}\n````\n\nAnything else?\n",
    "~~~\n---\n{keys}---\n{body}\n~~~",
    "```markdown\n---\n{keys}---\n{body}\n",
    "```yaml\n{keys}```\n\n{body}\n",
    "```YAML\n---\n{keys}---\n```\n{body}\n",
    "```yaml\n---\n{keys}```\n{body}\n",
)
STATUS_LINES = (
    "status: {}",
    "Status : {} # why",
    f"status:{NBSP}{{}}{NBSP}# why",
    f"{ZWSP}sta{ZWSP}tus{NBSP}:{ZWSP}{{}}{ZWSP}",
    "“status”: {}",
)
OTHER_LINES = {
    f"signals_fired:\n{NBSP * 2}{EN}{NBSP}one\n{NBSP * 2}- “two”": ["one", "two"],
    "tags: [“a, b”, \u2018c\u2019]": ["a, b", "c"],
    "tldr: “Re: x”": "Re: x",
    f"summary: “A” or “B”{NBSP}{EM} 5{NBSP}GB": f"“A” or “B”{NBSP}{EM} 5{NBSP}GB",
    f"text: |\n  said:{NBSP}“so”\n  {EN} as is": f"said:{NBSP}“so”\n{EN} as is\n",
    "outcome_note: lot #7  # mine": "lot #7",
    "code: |\n  ```\n  x\n  ```": "```\nx\n```\n",
    "disposition_note: # later": None,
}


@given(
    lead=st.sampled_from(LEADS),
    layout=st.sampled_from(LAYOUTS),
    status=st.sampled_from(STATUS_LINES),
    others=st.lists(st.sampled_from(list(OTHER_LINES)), unique=True),
    newline=st.sampled_from(("\n", "\r\n")),
    note=st.text("a #:`-“”\n" + NBSP, min_size=1),
)
def test_an_untidy_rec_reads_as_the_clean_one_and_a_patch_changes_only_values(
    lead, layout, status, others, newline, note
):
    def written(value, *added):
        keys = [status.format(value), "id: a", "title: Buy fund #2", *others, *added, ""]
        return (lead + layout.format(keys="\n".join(keys), body=BODY)).replace("\n", newline)

    text = written("open")
    parsed = frontmatter.parse(text)
    assert parsed.values == VALUES | {line.split(":")[0]: OTHER_LINES[line] for line in others}
    assert parsed.body == BODY.replace("\n", newline)
    assert patches.patch(text, {"status": "acted", "fit": 4})[0] == written("acted", "fit: 4")
    changes = {"status": "acted", "acted_at": NOW, "outcome_note": note, "disposition_note": "so"}
    patched, replaced = patches.patch(text, changes)
    assert frontmatter.parse(patched).values["outcome_note"] == note
    assert patches.revert(patched, replaced) == text


PIECES = ("---", "```", "```yaml", "<!--", "-->", "Sure", "# H", "{", "}", EM, NBSP, ZWSP, "")
PIECES += ("id: a", "status: open", f"{ZWSP} x: “y”", "outcome_note: #1 # 2", f"{EN} z", "\r")


@given(st.lists(st.sampled_from(PIECES)), st.lists(st.sampled_from(PIECES)), st.booleans())
def test_whatever_is_around_the_keys_a_file_is_refused_or_restored(before, after, fenced):
    text = "\n".join([*before, f"---\n{KEYS}---" if fenced else KEYS, *after])
    try:
        patched, replaced = patches.patch(text, {"status": "acted", "outcome_note": "so"})
    except BadInput:
        return
    assert patches.revert(patched, replaced) == text


@pytest.mark.parametrize(
    "text",
    [
        f"<!-- x -->{REC}",
        f"Your next step.\n{REC}",
        '```json\n{\n  "id": "a",\n  "title": "Buy fund #2",\n  "status": "open"\n}\n```\n',
        '```json\n{"id": "a", "title": "Buy fund #2", "status": "open"}\n```\n',
    ],
)
def test_other_forms_that_are_sure(text):
    assert frontmatter.parse(text).values == VALUES


@pytest.mark.parametrize(
    ("text", "line", "cause"),
    [
        (f"# Advice\n\n{REC}", 3, "text comes before"),
        (f"For Monday:\n```\n{REC}```\n", 2, "text comes before"),
        (f"Here it is, in your format:\n```\n{REC}```\n", 2, "text comes before"),
        (f"```\n{REC}```\n\n# The keys\n", 12, "followed by a longer text"),
        ("```yaml\nid: a\n```\n", 1, "may be a rec's frontmatter"),
        (f"```yaml\n{KEYS}", 1, "never closed"),
        (f"<!-- x -->\n---\n{KEYS}", 2, "never closed"),
        (f"Sure:\n---\n{KEYS}", 2, "never closed"),
        (f"{KEYS}---\nWhy.\n", 1, "not between fences"),
        (f"```md\n{REC}```\n\n```md\n{REC}```\n", 15, "a second rec"),
        ("---\nid:a\nstatus:open\n---\n", 2, "with the space"),
        ("{\n  “id”: “a”\n}\n", 2, "broken JSON"),
        (f"---\nstatus: open\nsta{ZWSP}tus: acted\n---\n", 3, "given twice"),
        ("Sure:\n```md\n---\nid: a\ntitle: Re: x\n---\n```\n", 5, "broken YAML"),
    ],
)
def test_what_may_be_a_rec_is_named_with_its_line(text, line, cause):
    with pytest.raises(BadInput, match=cause) as caught:
        frontmatter.parse(text)
    assert caught.value.line == line


@pytest.mark.parametrize(
    "text",
    [
        f"# Recs\n\n```markdown\n{REC}```\n",
        f"Here is an example:\n\n```yaml\n{KEYS}```\n",
        f"One.\nTwo.\nThree.\nFour.\n```\n{REC}```\n",
        f"<!--\n{REC}-->\nOff for now.\n",
        f"```python\n{KEYS}```\n",
        "The pod:\n```yaml\nstatus: Running\n```\n",
        "A note.\n\n---\n\nStatus: we shall see\n\n---\n",
        "A note.\n\n---\nPS: more\n",
        "Title: Monday\nStatus: tired\n\nA diary.\n",
        "# Plan\n\n---\nTitle: Monday\nStatus: tired\n---\n",
        f"{EM}\nAnn: hello\n{EM}\n",
    ],
)
def test_a_guide_or_a_note_is_no_rec_and_no_problem(text):
    assert frontmatter.parse(text) is None


@pytest.mark.parametrize(
    ("typed", "title"),
    [
        ("Buy fund #2 now ", "Buy fund #2 now"),
        ("Cut the # of trades: by half", "Cut the # of trades: by half"),
        ("#1 priority", "#1 priority"),
        ("Buy #2  # mine", "Buy #2"),
        ("Buy  # mine", "Buy"),
        ('"Buy" # mine', "Buy"),
        ("# to do", None),
        ("null # to do", None),
    ],
)
def test_a_hash_in_free_text_is_text_unless_it_is_set_off_as_a_comment(typed, title):
    parsed = frontmatter.parse(f"---\ntitle: {typed}\nstatus: open # why\n---\n")
    assert parsed.values == {"title": title, "status": "open"}
