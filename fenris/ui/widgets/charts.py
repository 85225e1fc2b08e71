"""A chart, drawn with plotext."""

import math
from itertools import groupby

from textual.color import Color
from textual_plotext import PlotextPlot

from fenris.core.figures import rounded_up, significant
from fenris.ui.document import Chart

CELLS_A_LABEL = 14
SHADE = 0.7  # of the way to the background


class Plot(PlotextPlot):
    def __init__(self, chart: Chart) -> None:
        super().__init__()
        self._chart = chart

    def on_resize(self) -> None:
        chart, plot = self._chart, self.plt
        primary = Color.parse(self.app.theme_variables["primary"])
        colour = primary.rgb
        shade = primary.blend(self.background_colors[1], SHADE).rgb
        is_roomy = len(chart.values) * CELLS_A_LABEL <= self.size.width
        plot.clear_data()
        plot.frame(False)
        for x, spread in enumerate(chart.spreads):
            if spread:
                plot.plot([x, x], list(spread), color=shade, marker="█")
        # Each run of known values is drawn alone, so that a gap stays a gap.
        for is_known, run in groupby(enumerate(chart.values), lambda point: point[1] is not None):
            xs, ys = (list(axis) for axis in zip(*run, strict=True))
            if is_known and chart.bars and is_roomy:
                plot.bar(xs, ys, color=colour, width=0.5)
            elif is_known:
                plot.plot(
                    xs, ys, color=colour, marker="•" if chart.spreads else "hd", fillx=chart.bars
                )
        if chart.mark is not None:
            plot.hline(chart.mark, "gray")
        levels = [value or 0 for value in (*chart.values, chart.mark)]
        bottom = -rounded_up(-min(levels)) if min(levels) < 0 else 0
        top = rounded_up(max(levels)) if max(levels) > 0 or not bottom else 0
        marks = [bottom, 0, top] if bottom and top else [bottom, (bottom + top) / 2, top]
        plot.ylim(bottom, top)
        plot.yticks(marks, [f"{significant(y, 3)} " for y in marks])
        stride = math.ceil(len(chart.labels) * CELLS_A_LABEL / max(1, self.size.width))
        ticks = range(len(chart.labels) - 1, -1, -stride)
        plot.xticks(list(ticks), [chart.labels[x] for x in ticks])
        self.refresh()
