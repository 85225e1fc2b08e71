from dataclasses import field, replace

from fenris.core.records import Record


class Base(Record):
    name: str
    tags: list[str] = field(default_factory=list)


class Child(Base):
    size: int = 0


class Sibling(Base):
    size: int = 0


def test_records_are_equal_by_their_class_and_all_their_fields():
    assert Child("a", ["x"], 1) == Child(name="a", tags=["x"], size=1)
    assert Child("a") != Child("b")
    assert Child("a") != Child("a", size=1)
    assert Child("a") != Sibling("a")


def test_a_record_is_a_dataclass():
    assert replace(Child("a", size=1), name="b") == Child("b", size=1)
