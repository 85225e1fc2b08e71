"""Every key of the monitor: the one source of its bindings, its footer, its help and `[keys]`."""

import re
from collections.abc import Mapping
from typing import NamedTuple


class KeySpec(NamedTuple):
    default: str
    label: str
    help: str
    may_be_taken: bool = False  # newer than some users' `[keys]`, which may have chosen its key


KEYS = {
    "act": KeySpec("a", "acted", "acted as prescribed; then 1-5 for the fit"),
    "modified": KeySpec("m", "modified", "acted, with changes; then 1-5 for the fit"),
    "skip": KeySpec("s", "skipped", "agreed, but did not act; lowers the action rate"),
    "dismiss": KeySpec("d", "dismiss", "rejected the advice; leaves the action rate alone"),
    "snooze": KeySpec("z", "snooze", "ask again later; then 1-7 for the days"),
    "note": KeySpec(
        "n", "note", "add a note or a fit to the selected rec, or the one just decided"
    ),
    "new_rec": KeySpec("N", "new rec", "write a new rec", may_be_taken=True),
    "outcome": KeySpec(
        "O",
        "outcome",
        "record what came of a rec: its value, or its drift",
        may_be_taken=True,
    ),
    "undo": KeySpec("u", "undo", "undo this monitor's last action"),
    "edit": KeySpec("e", "edit", "open the rec in $VISUAL or $EDITOR, or correct the trade"),
    "decided": KeySpec("h", "decided", "show or hide decided and snoozed recs"),
    "filter": KeySpec("/", "filter", "filter recs, drives and writers, by a word or an id"),
    "log_trade": KeySpec(
        "l", "log trade", "log a trade for the rec, or the one just acted on", may_be_taken=True
    ),
    "close_trade": KeySpec(
        "c", "close trade", "close the trade, or one of the rec's", may_be_taken=True
    ),
    "link_trade": KeySpec(
        "L", "link", "link a trade and a rec, and say if the rec caused it", may_be_taken=True
    ),
    "remove_trade": KeySpec("d", "remove", "in the journal, remove the trade", may_be_taken=True),
    "trades": KeySpec("T", "trades", "open the journal of trades and their P&L", may_be_taken=True),
    "import_trades": KeySpec(
        "I", "import", "import a broker's export of trades", may_be_taken=True
    ),
    "baseline": KeySpec("b", "rating", "set a drive's rated endurance"),
    "approve": KeySpec("p", "approve", "approve a change of weight proposed for the selected area"),
    "reject": KeySpec("x", "reject", "turn down a proposed change of weight", may_be_taken=True),
    "revert": KeySpec("V", "revert", "take back an approved change of weight", may_be_taken=True),
    "make_rec": KeySpec(
        "w", "make a rec", "make a rec of a writer, or of the review's advice", may_be_taken=True
    ),
    "sort": KeySpec("o", "sort", "sort the writers by another column", may_be_taken=True),
    "pause": KeySpec("space", "pause", "stop the live panel, or start it again", may_be_taken=True),
    "copy": KeySpec("y", "copy", "copy a path or a suggested command", may_be_taken=True),
    "read": KeySpec("r", "read now", "take a reading of each drive now", may_be_taken=True),
    "down": KeySpec("j,down", "down", "move down"),
    "up": KeySpec("k,up", "up", "move up"),
    "first": KeySpec("g,home", "first", "go to the top", may_be_taken=True),
    "last": KeySpec("G,end", "last", "go to the bottom", may_be_taken=True),
    "panel": KeySpec("tab", "panel", "go to the next panel; its number goes straight to one"),
    "detail": KeySpec("enter", "detail", "open the detail of whatever is selected"),
    "back": KeySpec("escape", "back", "cancel, go back, or clear the filter"),
    "review": KeySpec(
        "R", "review", "the week: decided, earned, moved and waiting", may_be_taken=True
    ),
    "alerts": KeySpec("A", "alerts", "list alerts, and acknowledge them"),
    "problems": KeySpec("!", "problems", "list problems and notices"),
    "theme": KeySpec("t", "theme", "switch between dark and light"),
    "demo": KeySpec("D", "demo", "try Fenris on generated data"),
    "help": KeySpec("?", "help", "explain what is selected, and list the keys"),
    "quit": KeySpec("q", "quit", "quit, or close what is open"),
    "interrupt": KeySpec("ctrl+c", "quit", "quit, from anywhere", may_be_taken=True),
    "suspend": KeySpec("ctrl+z", "suspend", "go back to the shell, until `fg`", may_be_taken=True),
}

_KEY = re.compile(
    r"[^\s\d]|(?:(?:ctrl|alt|shift)\+)*(?:[a-z]|f\d\d?|up|down|left|right|home|end|pageup|pagedown"
    r"|tab|enter|escape|space|backspace|delete|insert)"
)


def keys_in(text: str) -> list[str]:
    return [text] if len(text) == 1 else [key.strip() for key in text.split(",")]


def bound(chosen: Mapping[str, str]) -> dict[str, list[str]]:
    """Each action's keys. A key that the user has chosen is taken from its default action."""
    taken = {key for text in chosen.values() for key in keys_in(text)}
    defaults = {
        id_: [k for k in keys_in(key.default) if k not in taken] for id_, key in KEYS.items()
    }
    return defaults | {id_: keys_in(text) for id_, text in chosen.items()}


def faults(chosen: Mapping[str, str]) -> dict[str, str]:
    """Why some of the user's choices can't stand, by action."""
    found: dict[str, str] = {}
    # An action that would be left with no key keeps its claim to the default ones.
    keyless = [id_ for id_, keys in bound(chosen).items() if not keys]
    needed = [id_ for id_ in keyless if not KEYS[id_].may_be_taken]
    owners = {key: id_ for id_ in needed for key in keys_in(KEYS[id_].default)}
    for id_, text in chosen.items():
        if id_ not in KEYS:
            found[id_] = f"there is no such action; use one of {', '.join(KEYS)}"
            continue
        for key in keys_in(text):
            if not _KEY.fullmatch(key):
                found[id_] = f"{key!r} is not a key; write one like x, X, f2 or ctrl+x"
            elif owners.setdefault(key, id_) != id_:
                found[id_] = f"{key!r} is also the key of {owners[key]}; give that another key"
    return found
