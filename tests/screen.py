"""The real monitor, driven without a terminal."""

import asyncio
import contextlib
import functools
import time

from fenris.tui.app import Monitor


def on_screen(test):
    """Lets a test be a coroutine."""

    @functools.wraps(test)
    def run(*arguments, **fixtures):
        asyncio.run(test(*arguments, **fixtures))

    return run


class Screen:
    def __init__(self, pilot):
        self.pilot, self.app, self.press = pilot, pilot.app, pilot.press

    def text(self):
        rows = [strip.text for strip in self.app.screen._compositor.render_strips()]
        return "\n".join(rows)

    def selected(self):
        return next(row for row in self.text().splitlines() if "▸" in row)

    async def until(self, condition):
        """The limit only ends a test that has failed; it is no measure of speed."""
        deadline = time.monotonic() + 20
        while not condition():
            assert time.monotonic() < deadline, self.text()
            await asyncio.sleep(0.02)
        await self.pilot.pause()

    async def shows(self, *texts):
        await self.until(lambda: all(text in self.text() for text in texts))

    async def hides(self, text):
        await self.until(lambda: text not in self.text())


@contextlib.asynccontextmanager
async def monitor(space, size=(120, 40), workspace=None):
    app = Monitor(workspace or space.workspace())
    async with app.run_test(size=size, notifications=True) as pilot:
        await pilot.pause()
        yield Screen(pilot)
        assert "bug in Fenris" not in " ".join(app.main.report.notices)
