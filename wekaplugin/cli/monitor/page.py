"""The page of ``wekaplugin monitor``."""

from functools import partial
from pathlib import Path

import numpy as np
import pandas as pd
from matplotlib import ticker
from matplotlib.axes import Axes

from wekaplugin.cli.monitor.command import MonitorRequest
from wekaplugin.cli.monitor.text import tables_of, verdict
from wekaplugin.evaluation.monitoring.watching import SHIFTED, Monitoring
from wekaplugin.report.page import Page
from wekaplugin.report.plots.panel import HALF, Gallery, Panel, height_for
from wekaplugin.report.plots.style import BLUE, FAINT, ORANGE, label, name_rows

_MOST_PLOTS = 11


def monitoring_page(found: Monitoring, request: MonitorRequest) -> Page:
    page = Page("Monitoring", {"Model": Path(request.model_file).name, "Data": Path(request.data_file).name})
    page.section("Figures", verdict(found))
    page.add(*tables_of(found))
    if len(found.periods) > 1:
        page.add(Panel("The greatest index in each period", partial(_trend, found), HALF, 2.8))
    bins, panels = dict(list(found.whole.bins.groupby("attribute", sort=False))), []
    for name in [*bins.keys() - found.psi.keys(), *list(found.psi)[:_MOST_PLOTS]]:
        own = bins[name].head(24)
        panels.append(
            Panel(
                name,
                partial(_shares, own),
                height=height_for(len(own)),
                figure=f"PSI {bins[name]['psi'].sum():.3f}",
            )
        )
    page.section(
        "Shares of the rows", "The total is without its base. The least stable attributes come first."
    )
    page.add(Gallery(panels, {"Training": FAINT, "These rows": BLUE}))
    return page


def _shares(bins: pd.DataFrame, axes: Axes) -> None:
    places = name_rows(axes, bins["bin"])
    axes.barh(places - 0.2, bins["expected"], 0.38, color=FAINT)
    axes.barh(places + 0.2, bins["actual"], 0.38, color=BLUE)
    axes.xaxis.set_major_formatter(ticker.PercentFormatter(1, 0))
    axes.locator_params(axis="x", nbins=4)


def _trend(found: Monitoring, axes: Axes) -> None:
    places = np.arange(len(found.periods))
    axes.plot(places, [each.greatest_psi for each in found.periods.values()], "o-", color=BLUE, markersize=4)
    axes.axhline(SHIFTED, color=ORANGE, linewidth=0.8, linestyle="--")
    step = 1 + len(places) // 6
    axes.set_xticks(
        places[::step], [label(name, 21) for name in found.periods][::step], rotation=35, ha="right"
    )
    axes.set(ylabel="PSI", ylim=(0, None))
