"""Fenris's own two themes. Any of Textual's works too."""

from textual.theme import Theme

DARK = Theme(
    name="dark",
    dark=True,
    primary="#7fb4ca",
    accent="#7fb4ca",
    foreground="#dcdfe4",
    background="#14171c",
    surface="#1b1f26",
    panel="#262c36",
    success="#8fbf7f",
    warning="#e0b566",
    error="#e8797d",
    variables={
        "text-primary": "#7fb4ca",
        "text-success": "#8fbf7f",
        "text-warning": "#e0b566",
        "text-error": "#e8797d",
    },
)
LIGHT = Theme(
    name="light",
    dark=False,
    primary="#23668c",
    accent="#23668c",
    foreground="#1d2229",
    background="#fbfaf7",
    surface="#f2f0ea",
    panel="#e4e1d8",
    success="#2c7530",
    warning="#8f5d00",
    error="#b8302f",
    variables={
        "text-primary": "#23668c",
        "text-success": "#2c7530",
        "text-warning": "#8f5d00",
        "text-error": "#b8302f",
    },
)
