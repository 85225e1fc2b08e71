"""Surviving quick changes of the terminal's size."""

from textual import events
from textual.screen import Screen


class SteadyScreen(Screen[None]):
    """Textual answers a screen's new size with another `Resize`. Once two sizes wait in its queue,
    it would flip between them for ever."""

    def on_resize(self, event: events.Resize) -> None:
        if event.size != self.app.size:
            event.prevent_default().stop()
