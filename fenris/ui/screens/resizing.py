"""Surviving quick changes of the terminal's size."""

from textual import events
from textual.screen import Screen


class SteadyScreen(Screen[None]):
    """A screen that ignores outdated resizes. Textual answers a new size with another `Resize`, so
    with two sizes in its queue it would flip between them for ever."""

    def on_resize(self, event: events.Resize) -> None:
        if event.size != self.app.size:
            event.prevent_default().stop()
