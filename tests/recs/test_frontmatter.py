import json

import pytest
import yaml
from hypothesis import example, given
from hypothesis import strategies as st

from fenris.core.decoding import decode
from fenris.core.problems import BadInput
from fenris.recs.markdown import frontmatter, patches
from tests.support import NOW


def fenced(source):
    return f"---\n{source}\n---\nBody\n"


def test_values_stay_the_text_that_was_typed():
    parsed = frontmatter.parse(
        fenced("id: 010\nA: 1e3\non: no\ncontent: 12:30\nhandler: 2026-02-30")
    )
    assert parsed.values == {
        "id": "010",
        "a": "1e3",
        "on": "no",
        "content": "12:30",
        "handler": "2026-02-30",
    }


@pytest.mark.parametrize(
    ("text", "line", "cause"),
    [
        (fenced("id: a\ntitle: Re: x"), 3, "broken YAML"),
        ("---\nid: a\nBody\n", 1, "never closed"),
        (fenced("status: open\nStatus: acted"), 3, "given twice"),
        (fenced("id: a\ntitle: *bold*"), 3, "quotes"),
        ("---\rid: a\r---\r", 1, "bare CR"),
        ('+++\nid = "a"\n+++\n', 1, "TOML .* write it as YAML"),
        ('\n{\n  "id": "a"\n  "status": "open"\n}\n', 4, "broken JSON"),
        ('{\n  "id": "a"\nBody\n', 1, "never closed"),
        ('{\n  "id": "a",\n  "ID": "b"\n}\n', 3, "given twice"),
    ],
)
def test_broken_frontmatter_names_its_line(text, line, cause):
    with pytest.raises(BadInput, match=cause) as caught:
        frontmatter.parse(text)
    assert caught.value.line == line


@pytest.mark.parametrize(
    "text",
    [
        "# Notes\n",
        "---\nJust a rule.\n",
        "---\nA rule.\n---\n",
        "",
        '+++\ntitle = "A post"\n+++\n',
        "{\nbraces\n}\n",
        "{",
        "---",
    ],
)
def test_other_markdown_has_no_frontmatter(text):
    assert frontmatter.parse(text) is None


def test_nesting_is_allowed_up_to_its_limit():
    assert frontmatter.parse(fenced(f"a: {'[' * 31}{']' * 31}"))
    with pytest.raises(BadInput, match="nested"):
        frontmatter.parse(fenced(f"a: {'[' * 32}{']' * 32}"))


@pytest.mark.parametrize(
    ("before", "after"),
    [
        ("status:   open  # why\nx: no", "status:   acted  # why\nx: no"),
        ("Status: 'open'", "Status: 'acted'"),
        ('t: "🙂 é"\nstatus: "open"', 't: "🙂 é"\nstatus: "acted"'),
        ("status:\nx: 12:30", "status: acted\nx: 12:30"),
        ("status: >\n  open\n\nx: 1", "status: acted\n\nx: 1"),
        ("  id: a\n# end", "  id: a\n# end\n  status: acted"),
        ("{id: a}", "{id: a, status: acted}"),
        ("x:\n  status: open", "x:\n  status: open\nstatus: acted"),
    ],
)
def test_a_patch_changes_its_value_and_no_other_character(before, after):
    patched, replaced = patches.patch(fenced(before), {"status": "acted"})
    assert patched == fenced(after)
    assert patches.revert(patched, replaced) == fenced(before)


def test_a_patch_that_would_change_an_alias_too_is_refused():
    with pytest.raises(BadInput):
        patches.patch(fenced("status: &s open\nwas: *s"), {"status": "acted"})


LINES = (
    "title: 'It''s # 1'",
    "tags: [a, b]  # inline",
    "list:\n  - one\n  - two: 2",
    "# a comment",
    "",
    "at: 12:30",
    "text: |\n  kept\n\n  as is",
    "Status : open",
    "outcome_note: two\n  lines",
    "acted_at:",
    "émoji: é",
)
ENCODINGS = ("utf-8", "utf-8-sig", "utf-16", "cp1252")


@given(
    lines=st.lists(st.sampled_from(LINES), unique=True),
    newline=st.sampled_from(("\n", "\r\n")),
    encoding=st.sampled_from(ENCODINGS),
    note=st.text(st.characters(exclude_categories=["Cs"]), min_size=1),
    body=st.text("ab-é \n", max_size=20),
)
@example(lines=["émoji: é"], newline="\n", encoding="cp1252", note="Â¡Â¡Â¡", body="")
@example(lines=["émoji: é"], newline="\n", encoding="cp1252", note="no", body="“CAFÉ”")
@example(lines=[], newline="\n", encoding="utf-8", note="\n---\n", body="")
def test_a_patch_and_its_undo_restore_the_bytes(lines, newline, encoding, note, body):
    data = "\n".join(["---", "id: a", *lines, "---", body]).replace("\n", newline).encode(encoding)
    decoded = decode(data)
    changes = {"status": "acted", "acted_at": NOW, "outcome_note": note, "fit": 4}
    text, replaced = patches.patch(decoded.text, changes, decoded.encoding)
    written = decode(decoded.encode(text))
    source = written.text.replace("\r\n", "\n").split("\n---\n")[0]
    assert yaml.safe_load(source)["outcome_note"] == note, "any other reader agrees"
    assert newline == "\n" or text.count("\n") == text.count("\r\n")
    assert written.encode(patches.revert(written.text, replaced)) == data


@given(st.text("-\n :#[]{}&*!|>'\"?,<a1\t%\r\x85\u2028", max_size=60))
def test_any_frontmatter_is_read_or_refused_and_never_mangled(source):
    text = fenced(f"id: a\n{source}")
    try:
        patched, replaced = patches.patch(text, {"id": "b", "status": "acted"})
    except BadInput:
        return
    assert frontmatter.parse(patched).values["status"] == "acted"
    assert patches.revert(patched, replaced) == text


TEXT = st.text(st.characters(codec="utf-8")) | st.sampled_from(
    ("010", "no", "12:30", "1e3", "null", "~", "", "a\n---\nb", "é: 🙂", "2026-03-04", "=", "<<a")
)


@given(TEXT, st.lists(TEXT))
def test_a_new_rec_reads_back_as_typed_and_in_order(text, names):
    values = {"id": text, "handler": text, "content": names, "again": names, "a": {"on": text}}
    written = patches.document(values, "Body")
    parsed = frontmatter.parse(written)
    assert (list(parsed.values.items()), parsed.body) == (list(values.items()), "Body")
    assert next(yaml.safe_load_all(written)) == values, "any other reader agrees"


def test_a_new_rec_looks_like_one_that_a_person_wrote():
    values = {"id": "1e3", "title": "Café 🙂", "at": NOW, "to": NOW, "tags": ("a", "b"), "n": 1.5}
    assert patches.document(values, "\nBody\n\n") == (
        '---\nid: "1e3"\ntitle: Café 🙂\nat: 2026-06-15T12:00:00Z\nto: 2026-06-15T12:00:00Z\n'
        "tags: [a, b]\nn: 1.5\n---\n\nBody\n"
    )


@given(
    title=TEXT,
    note=TEXT.filter(str.isprintable),
    layout=st.sampled_from(("---\n{}\n---\nBody\n", "{}\nBody\n")),
    indent=st.sampled_from((2, 4, "\t")),
    separators=st.sampled_from(((",", ": "), (",", ":"))),
    newline=st.sampled_from(("\n", "\r\n")),
)
def test_a_patch_leaves_json_as_json_in_its_own_style(
    title, note, layout, indent, separators, newline
):
    def written(values):
        source = json.dumps(values, indent=indent, separators=separators, ensure_ascii=False)
        source = source.replace('"TITLE"', json.dumps(title))
        return layout.format(source).replace("\n", newline)

    values = {"id": 10, "title": "TITLE", "status": "open", "until": "x", "tags": {"a": [True]}}
    changes = {"status": "acted", "until": None, "note": note, "fit": 4}
    patched, replaced = patches.patch(written(values), changes | {"at": NOW})
    assert patched == written(values | changes | {"at": "2026-06-15T12:00:00Z"})
    assert frontmatter.parse(patched).values["title"] == title
    assert patches.revert(patched, replaced) == written(values)


@pytest.mark.parametrize("layout", ["---\n{}\n---\nBody\n", "{}\nBody\n"])
def test_a_json_rec_is_decided_and_restored(space, layout):
    text = layout.format(json.dumps({"id": "j1", "status": "open"}, indent=2))
    path = space.write("recs/home/j1.md", text)
    space.run("rec", "act", "j1", "--fit", 4, "--note", "🙂\x7f")
    values, _ = json.JSONDecoder().raw_decode(path.read_text().removeprefix("---\n"))
    assert (values["status"], values["subjective_fit_1_5"]) == ("acted", 4)
    space.run("rec", "undo")
    assert path.read_text() == text
