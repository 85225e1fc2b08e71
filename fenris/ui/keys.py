"""Textual's bindings and keymap, from the one table of keys."""

from collections.abc import Mapping

from textual.binding import Binding, BindingType

from fenris.core.keymap import KEYS, bound

SHOWN_AS = {"escape": "esc", "down": "↓", "up": "↑"}
APP_ACTIONS = ("interrupt", "suspend")
NO_KEY = "no key for "


def bindings(*actions: str) -> list[BindingType]:
    """With priority, keys are handled strictly in order: a fast `a` `4` can't overtake itself."""
    return [
        Binding(KEYS[id_].default, id_, KEYS[id_].label, priority=True, id=id_) for id_ in actions
    ]


def keymap(chosen: Mapping[str, str]) -> dict[str, str]:
    """Textual leaves an action's default in place unless it is given some key, if an unreal one."""
    return {
        id_: ",".join(key.replace(",", "comma") for key in keys) or f"{NO_KEY}{id_}"
        for id_, keys in bound(chosen).items()
    }


def shown(chosen: Mapping[str, str]) -> dict[str, str]:
    """Each action's keys, as the screen names them."""
    return {
        id_: " ".join(SHOWN_AS.get(key, key) for key in keys) for id_, keys in bound(chosen).items()
    }
