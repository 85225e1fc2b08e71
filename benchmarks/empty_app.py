"""The yardstick: a Textual app with a header, a footer and a 20-row table."""

from textual.app import App, ComposeResult
from textual.widgets import DataTable, Footer, Header


class Empty(App[None]):
    def compose(self) -> ComposeResult:
        yield from (Header(), DataTable(), Footer())

    def on_mount(self) -> None:
        table = self.query_one(DataTable)
        table.add_columns("name", "value")
        table.add_rows((f"row {number}", number) for number in range(20))


if __name__ == "__main__":
    Empty().run()
