import codecs
import shlex
import subprocess

import pytest
from hypothesis import example, given
from hypothesis import strategies as st

from fenris.core import settings_file
from fenris.core.decoding import MARKS, decode
from fenris.core.problems import BadInput
from fenris.drives.store import day_files
from fenris.recs.store import folder as rec_folder
from fenris.recs.store.walk import listing
from fenris.tables.columns import Column
from fenris.tables.table import Table
from tests.support import FENRIS

PIECES = (
    "café",
    "🙂🎉",
    "漢字",
    "Привет",
    "\x1b[2J",
    "\x07",
    "→ ≥ ±",
    "ÀÉÎ",
    "coding: cp1252",
    " ",
)
TEXTS = st.lists(st.sampled_from(PIECES)).map("".join) | st.text(
    st.characters(codec="utf-8", exclude_characters="\0\ufeff")
)


@given(TEXTS)
@example("")
@example("a\x1b[2J\x07")
@example("id,name\n1,a\n\0\0\0\0")
def test_valid_utf_8_is_never_refused_or_misread(text):
    assert decode(text.encode()) == (text, "utf_8", b"", True)


@given(TEXTS, st.sampled_from(list(MARKS)))
def test_a_marked_file_is_read_and_written_back_with_its_mark(text, mark):
    data = mark + text.encode(MARKS[mark])
    decoded = decode(data)
    assert (decoded.text, decoded.encode(text), decoded.notices("x")) == (text, data, ())


def scanned(folder):
    return rec_folder.Scanner(listing(str(folder)), "x", {}, ()).scan({}, deep=False)


REC = "---\nid: r\ntitle: {}\ncreated_at: 2026-06-01\nstatus: open\n---\n\nBody.\n"


@pytest.mark.parametrize(
    ("encoding", "title"),
    [
        ("cp1252", "Größe prüfen"),
        ("cp1252", "Trim the “chip” position – €5"),
        ("cp1252", "Año nuevo"),
        ("cp1252", "Più è meglio"),
        ("cp1250", "Zmniejszyć pozycję w spółce"),
        ("cp1251", "Сократить позицию"),
        ("cp1253", "Μείωση της θέσης"),
        ("cp1254", "Pozisyonu küçültün, değil"),
        ("cp932", "ポジションを減らす"),
        ("gbk", "减少芯片仓位"),
        ("cp949", "포지션 줄이기"),
        ("cp950", "減少晶片倉位"),
        ("utf-16-le", "Café 漢字"),
        ("utf-16-be", "Café 漢字"),
        ("utf-32-le", "Café 漢字"),
    ],
)
def test_a_rec_with_no_mark_is_read_and_patched_in_its_own_encoding(space, encoding, title):
    path = space.write("recs/home/r.md", REC.format(title).encode(encoding))
    assert space.json("rec", "list")[0]["title"] == title
    space.run("rec", "skip", "r", "--note", "déjà vu")
    assert f"title: {title}\n".encode(encoding) in path.read_bytes()
    shown = space.json("rec", "show", "r")
    assert (shown["title"], shown["outcome_note"]) == (title, "déjà vu")


@pytest.mark.parametrize("rows", [1, 3, 10, 100])
@pytest.mark.parametrize(("sign", "code"), [("£", "GBP"), ("€", "EUR")])
def test_a_western_sheet_with_no_words_keeps_its_currency(space, sign, code, rows):
    lines = [f"{n},VOD,buy,1,{sign}{n}.25,{sign}{n + 2}.25\n" for n in range(rows)]
    sheet = "id,ticker,side,qty,entry_price,exit_price\n" + "".join(lines)
    space.write("trades.csv", f"{sheet}usd,X,buy,1,$1,$4\n".encode("cp1252"))
    found = [(each["pnl"], each["currency"]) for each in space.json("trade", "list")]
    assert sorted(found)[:-1] == [(2, code)] * rows


@pytest.mark.parametrize(
    ("data", "line"),
    [
        (REC.format("Café résumé").encode() + b"pasted \xa0 byte\n", 9),
        (codecs.BOM_UTF8 + b"caf\xe9", 1),
        ("a\ncafé".encode("utf-16")[:-1], 2),
    ],
)
def test_a_stray_byte_is_named_with_its_line_and_garbles_nothing(data, line):
    with pytest.raises(BadInput, match=f"line {line} has a byte .* save it as UTF-8"):
        decode(data)


@pytest.mark.parametrize("data", [b"\x89PNG\r\n\x1a\n\0\0", b"\x1f\x8b\x08\0\0", b"\0" * 8])
def test_what_is_not_text_is_refused(data):
    with pytest.raises(BadInput, match="not text"):
        decode(data)


def test_a_file_whose_bytes_would_change_is_read_but_not_patched(space):
    head, tail = REC.format("ポジションを減らす@").encode("cp932").split(b"@")
    data = head + b"\xfb\xfc" + tail  # Windows' spelling of 髙; Python writes another
    path = space.write("recs/home/r.md", data)
    assert space.json("rec", "list")[0]["title"] == "ポジションを減らす髙"
    assert "save it as UTF-8" in space.refused("rec", "skip", "r")
    assert path.read_bytes() == data


@pytest.mark.parametrize("words", ["import -", "rec new home Title --body-file -"])
def test_endless_standard_input_is_refused_within_little_memory(space, words):
    fenris = shlex.join([*FENRIS, "--dir", str(space.root)])
    script = f"ulimit -v 800000; cat /dev/zero | {fenris} {words}"
    done = subprocess.run(["sh", "-c", script], capture_output=True, text=True)
    assert (done.returncode, "over the limit" in done.stderr) == (1, True), done.stderr


def test_a_character_that_the_encoding_lacks_is_refused():
    with pytest.raises(BadInput, match="no '漢'; save it as UTF-8"):
        decode("café".encode("cp1252")).encode("漢")


@pytest.mark.parametrize(
    ("content", "read"),
    [
        ("id\nПривет, как дела\n", lambda path: Table.read(path, [Column("id")])),
        ("date,bytes_written,model\n2026-03-04,1,Привет, как дела\n", day_files.read),
        ("# Привет, как дела\n", settings_file.load),
        ("---\nid: Привет, как дела\n---\n", lambda path: scanned(path.parent)[str(path)]),
    ],
)
def test_a_file_that_is_not_unicode_is_named_in_a_notice(tmp_path, content, read):
    path = tmp_path / "file.md"
    path.write_text(content, "utf-8")
    assert read(path).notices == ()
    path.write_text(content, "cp1251")
    notice = f"{path} is not Unicode and was read as Windows-1251; save it as UTF-8"
    assert read(path).notices == (notice,)
