"""A plot as a recipe, so that the same one can be a picture on a page or part of a matplotlib figure."""

import math
from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass, field, replace

from matplotlib.axes import Axes
from matplotlib.figure import Figure
from matplotlib.patches import Patch

from wekaplugin.report.plots.style import FONT_SIZE, INK, dress, label

THIRD, HALF, FULL = 3.52, 5.4, 11.04
"""Widths in inches. A page draws 100 pixels to the inch."""


@dataclass(frozen=True)
class Panel:
    """`figure` is a short result that stands beside the title."""

    title: str
    draw: Callable[[Axes], None]
    width: float = THIRD
    height: float = 2.3
    figure: str = ""

    def narrowed(self) -> "Panel":
        """For a phone. It is taller, so that names may take two lines."""
        return replace(self, width=THIRD, height=1.3 * self.height)

    def alone(self) -> Figure:
        """Without its title, which a page sets as text."""
        figure = Figure(figsize=(self.width, self.height), layout="constrained")
        self.draw(dress(figure.subplots()))
        return figure


@dataclass(frozen=True)
class Gallery:
    """Panels that are read together. `legend` maps names to colours."""

    panels: Sequence[Panel]
    legend: Mapping[str, str] = field(default_factory=dict)

    def figure(self) -> Figure:
        width = max(panel.width for panel in self.panels)
        across = min(len(self.panels), max(1, int(FULL // width)))
        lines = [self.panels[start : start + across] for start in range(0, len(self.panels), across)]
        heights = [max(panel.height for panel in line) + 0.3 for line in lines]
        legend_columns = max(1, int(width * across // 1.7))
        legend_height = 0.25 * math.ceil(len(self.legend) / legend_columns)
        figure = Figure(figsize=(width * across, sum(heights) + legend_height), layout="constrained")
        grid = figure.add_gridspec(len(lines), across, height_ratios=heights, hspace=0.08, wspace=0.04)
        for place, panel in enumerate(self.panels):
            axes = dress(figure.add_subplot(grid[place]))
            title = ": ".join(filter(None, [label(panel.title, int(width * 6.5)), label(panel.figure, 40)]))
            axes.set_title(title, loc="left", fontsize=FONT_SIZE, fontweight="bold", color=INK)
            panel.draw(axes)
        if self.legend:
            figure.legend(
                [Patch(color=colour) for colour in self.legend.values()],
                [label(name, 20 if len(self.legend) > 2 else 40) for name in self.legend],
                loc="outside lower center",
                ncols=legend_columns,
                frameon=False,
                fontsize=FONT_SIZE,
            )
        return figure


def height_for(rows: int, each: float = 0.25) -> float:
    """Of a panel with a line for each of so many things."""
    return 0.75 + each * max(rows, 2)
