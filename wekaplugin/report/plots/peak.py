"""The paper's Figures 1 to 3: the peak, and the contours of what NBR and CSO-NBR predict."""

from functools import partial

import numpy as np
from matplotlib.axes import Axes

from wekaplugin.evaluation.paper.peak import AXIS, PeakStudy
from wekaplugin.files import StrPath, replacing
from wekaplugin.report.plots.panel import Gallery, Panel

_LEVELS = np.arange(0, 25.1, 2.5)


def peak_gallery(study: PeakStudy) -> Gallery:
    def draw(name: str, rows: np.ndarray, axes: Axes) -> None:
        filled = axes.contourf(AXIS, AXIS, study.surfaces[name], _LEVELS, cmap="YlGnBu", extend="both")
        axes.contour(AXIS, AXIS, study.surfaces[name], _LEVELS[1:], colors="0.3", linewidths=0.4)
        size = 16 if len(rows) > 30 else 36
        axes.scatter(*rows.T[:2], s=size, c="crimson", edgecolors="white", linewidths=0.5, zorder=3)  # type: ignore[misc]
        axes.set(xlabel="x", ylabel="y", xlim=AXIS[[0, -1]], ylim=AXIS[[0, -1]], aspect="equal")
        axes.figure.colorbar(filled, ax=axes, label="z", shrink=0.8)

    def panel(name: str, title: str, rows: np.ndarray) -> Panel:
        outside = int((np.abs(rows[:, :2]) > AXIS[-1]).any(axis=1).sum())
        return Panel(
            title, partial(draw, name, rows), height=2.9, figure=f"{outside} outside" * bool(outside)
        )

    return Gallery(
        [
            panel("truth", "The peak", np.empty((0, 3))),
            panel("NBR", f"NBR, {len(study.training_rows)} rows", study.training_rows),
            panel("CSONBR", f"CSO-NBR, {len(study.evolved_rows)} rows", study.evolved_rows),
        ]
    )


def write_peak_figure(study: PeakStudy, path: StrPath) -> None:
    with replacing(path, binary=True) as stream:
        peak_gallery(study).figure().savefig(stream, format="png", dpi=100)
