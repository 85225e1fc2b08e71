"""The theme's colour for each tone.

The app has the styles, and not each widget: Textual works out a widget's component styles again
whenever a class above it changes, which took a third of the time to the first screen.
"""

from collections.abc import Mapping
from typing import ClassVar, TypeVar

from rich.segment import Segment
from rich.style import Style
from textual.app import App
from textual.strip import Strip
from textual.widget import Widget

from fenris.ui.document import Spans, Tone

T = TypeVar("T")

TONES = (*Tone, "selected")


class TonedApp(App[T]):
    """An application that knows the theme's style for each tone."""

    COMPONENT_CLASSES: ClassVar[set[str]] = {f"tone--{tone}" for tone in TONES}
    _tones: Mapping[str, Style] | None = None

    @property
    def tones(self) -> Mapping[str, Style]:
        if self._tones is None:
            self._tones = {t: self.get_component_styles(f"tone--{t}").rich_style for t in TONES}
        return self._tones

    def notify_style_update(self) -> None:
        self._tones = None
        super().notify_style_update()


class Toned(Widget):
    """A widget that draws spans in the application's tones."""

    _drawn_in: Mapping[str, Style] | None = None

    def tone(self, tone: str) -> Style:
        self._drawn_in = self._app_tones
        return self._drawn_in[tone]

    def strip(self, row: Spans, over: Style | None = None) -> Strip:
        return Strip([Segment(text, self.tone(tone) + over) for text, tone in row])

    def notify_style_update(self) -> None:
        super().notify_style_update()
        if self._drawn_in not in (None, self._app_tones):
            self.recolour()

    def recolour(self) -> None:
        self.refresh()

    @property
    def _app_tones(self) -> Mapping[str, Style]:
        assert isinstance(self.app, TonedApp)
        return self.app.tones
