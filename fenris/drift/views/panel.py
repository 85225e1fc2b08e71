"""The drift panel: what stands out gets a line, and each detector's quiet rest shares one."""

from collections.abc import Iterable, Iterator
from dataclasses import dataclass

from rich.cells import cell_len

from fenris.core.workspace import Workspace
from fenris.drift.section import DriftSection
from fenris.drift.views.registry import VIEWS
from fenris.drift.views.view import DetectorView, Summary
from fenris.ui.document import Block, Grid, Line, Meaning, Page, Span, Tone, glossary, line, muted
from fenris.ui.panel import Item, Panel

URGENCY = {Tone.BAD: 0, Tone.WARN: 1}
HINT = "add predictions.csv, verdicts.jsonl or embeddings/, or decide recs"


@dataclass(frozen=True)
class DriftItem(Item):
    reads = DriftSection
    view: DetectorView
    summary: Summary

    @property
    def key(self) -> str:
        return f"{self.view.detector.name}/{self.summary.about or ''}{self.summary.variant}"

    def lines(self, width: int, expanded: bool) -> Iterator[Line]:
        summary = self.summary
        text, room = summary.text, width - cell_len(summary.verdict.text) - 1
        if cell_len(text) > room:
            text = summary.brief or text
        has_spark = summary.spark and cell_len(f"{text} {summary.spark}") <= room
        spark = Span(f" {summary.spark}", Tone.ACCENT) if has_spark else None
        yield line(text, spark, right=(summary.verdict,), hang=2)
        if expanded and summary.more:
            yield line("  ", muted(summary.more), hang=2)

    def explain(self, section: DriftSection) -> list[Block]:
        return [glossary(self.meanings(section))]

    def meanings(self, section: DriftSection) -> Iterable[Meaning]:
        return self.view.wording.meanings(section[self.view.detector], self.summary.about)

    def page(self, workspace: Workspace, section: DriftSection) -> Page:
        view, about = self.view, self.summary.about
        found = section[view.detector]
        charts = view.wording.charts(found, about) if about else ()
        return Page(view.title, [*charts, *view.wording.blocks(found)])


@dataclass(frozen=True)
class NoInputItem(Item):
    reads = DriftSection
    inputs: tuple[str, ...]
    key = "/no input"

    def lines(self, width: int, expanded: bool) -> list[Line]:
        text = f"more to watch, if you add {', '.join(self.inputs)}"
        return [line(muted(text), crop=not expanded, hang=2)]

    def page(self, workspace: Workspace, section: DriftSection) -> Page:
        return Page("Drift", self.explain(section))

    def explain(self, section: DriftSection) -> list[Block]:
        inputs = [(view.input, view.title) for view in VIEWS if view.input in self.inputs]
        more = line(muted("Put these in the workspace; docs/drift.md gives their columns."))
        return [Grid(("with", "Fenris would answer"), inputs, text_columns=2), line(), more]


def drift_panel(section: DriftSection) -> Panel:
    """What is red comes first, so the cursor starts there and a short panel shows it."""
    found: list[DriftItem] = []
    missing = []
    for view in VIEWS:
        findings = section[view.detector]
        summaries = list(view.wording.summaries(findings)) if findings else []
        found += [DriftItem(view, summary) for summary in summaries]
        if not summaries:
            missing.append(view.input)
    found.sort(key=lambda item: URGENCY.get(item.summary.verdict.tone, len(URGENCY)))
    last = [NoInputItem(tuple(missing))] if found and missing else []
    return Panel("Drift", [*found, *last], HINT)
