"""A chart, drawn with plotext."""

from textual.color import Color
from textual_plotext import PlotextPlot

from fenris.values.figures import significant
from fenris.wording.document import Chart

CELLS_A_LABEL = 14
LEVELS = 4


class Plot(PlotextPlot):
    def __init__(self, chart: Chart) -> None:
        super().__init__()
        self._chart = chart

    def on_resize(self) -> None:
        chart, plot = self._chart, self.plt
        known = [(x, y) for x, y in enumerate(chart.values) if y is not None]
        xs, ys = [x for x, _ in known], [y for _, y in known]
        colour = Color.parse(self.app.theme_variables["primary"]).rgb
        plot.clear_data()
        if chart.bars and len(chart.values) * CELLS_A_LABEL <= self.size.width:
            plot.bar(xs, ys, color=colour, width=0.5)
        elif chart.bars:
            plot.scatter(xs, ys, color=colour, fillx=True, marker="hd")
        else:
            plot.plot(xs, ys, color=colour, marker="braille")
        if chart.mark is not None:
            plot.hline(chart.mark, "gray")
        top = max([*ys, chart.mark or 0]) or 1
        plot.ylim(0, top)
        levels = [top * level / LEVELS for level in range(LEVELS + 1)]
        plot.yticks(levels, [significant(level, 2) for level in levels])
        stride = max(1, -(-len(chart.labels) * CELLS_A_LABEL // max(1, self.size.width)))
        ticks = range(len(chart.labels) - 1, -1, -stride)
        plot.xticks(list(ticks), [chart.labels[x] for x in ticks])
        self.refresh()
