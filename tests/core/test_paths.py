import pytest

from fenris.core.problems import BadInput
from fenris.core.shell import typed_paths

NAMES = "a.csv", "o'hara [1].csv", "two words.csv"


@pytest.mark.parametrize(
    ("typed", "expected"),
    [
        ("o'hara [1].csv", NAMES[1:2]),
        (r"two\ words.csv ", NAMES[2:]),
        ("~/a.csv 'two words.csv' a.csv", NAMES[::2]),
        ("~/*.csv", NAMES),
    ],
)
def test_paths_are_read_as_typed_pasted_or_dropped(tmp_path, monkeypatch, typed, expected):
    monkeypatch.chdir(tmp_path)
    monkeypatch.setenv("HOME", str(tmp_path))
    for name in NAMES:
        (tmp_path / name).touch()
    assert typed_paths(typed) == [tmp_path / name for name in expected]
    with pytest.raises(BadInput, match=r"no file .*b\.csv"):
        typed_paths("a.csv b.csv")
