"""A monitor that shows the future takes no decision."""

from datetime import UTC, datetime

from tests.screen import monitor, on_screen
from tests.support import NO_SAMPLING, tree


@on_screen
async def test_a_key_changes_nothing_under_a_future_now(space):
    space.settings(NO_SAMPLING)
    space.now = datetime(2099, 1, 2, tzinfo=UTC)
    space.rec("a", created_at=datetime(2099, 1, 1, tzinfo=UTC))
    before = tree(space.root)
    async with monitor(space) as screen:
        await screen.shows("Rec a")
        await screen.press("d")
        await screen.shows("Not done", "only looks")
    assert tree(space.root) == before
