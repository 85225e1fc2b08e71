"""Fenris's own two themes. Any of Textual's works too."""

from typing import Any

from textual.theme import Theme


def _theme(**fields: Any) -> Theme:
    """Return a theme whose text has exactly these colours, which Textual would otherwise tint."""
    text = {f"text-{role}": fields[role] for role in ("primary", "success", "warning", "error")}
    return Theme(accent=fields["primary"], variables=text, **fields)


DARK = _theme(
    name="dark",
    dark=True,
    primary="#7fb4ca",
    foreground="#dcdfe4",
    background="#14171c",
    surface="#1b1f26",
    panel="#262c36",
    success="#8fbf7f",
    warning="#e0b566",
    error="#e8797d",
)
LIGHT = _theme(
    name="light",
    dark=False,
    primary="#23668c",
    foreground="#1d2229",
    background="#fbfaf7",
    surface="#f2f0ea",
    panel="#e4e1d8",
    success="#2c7530",
    warning="#8f5d00",
    error="#b8302f",
)
