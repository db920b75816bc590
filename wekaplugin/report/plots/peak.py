"""The paper's Figures 1 to 3: the peak, and the contours of what NBR and CSO-NBR predict."""

import numpy as np
from matplotlib.figure import Figure

from wekaplugin.evaluation.paper.peak import AXIS, PeakStudy
from wekaplugin.files import StrPath, replacing

_LEVELS = np.arange(0, 25.1, 2.5)


def peak_figure(study: PeakStudy) -> Figure:
    panels = [
        ("truth", "The peak", np.empty((0, 3))),
        ("NBR", f"NBR and its {len(study.training_rows)} training rows", study.training_rows),
        ("CSONBR", f"CSO-NBR and its {len(study.evolved_rows)} artificial rows", study.evolved_rows),
    ]
    figure = Figure(figsize=(11, 3.7), layout="constrained")
    all_axes = figure.subplots(1, 3, sharey=True)
    for axes, (name, title, rows) in zip(all_axes, panels, strict=True):
        filled = axes.contourf(AXIS, AXIS, study.surfaces[name], _LEVELS, cmap="YlGnBu", extend="both")
        axes.contour(AXIS, AXIS, study.surfaces[name], _LEVELS[1:], colors="0.3", linewidths=0.4)
        axes.scatter(
            rows[:, 0],
            rows[:, 1],
            s=16 if len(rows) > 30 else 36,
            c="crimson",
            edgecolors="white",
            linewidths=0.5,
            zorder=3,
        )
        if outside := int((np.abs(rows[:, :2]) > AXIS[-1]).any(axis=1).sum()):
            title += f"\n({outside} outside the square)"
        axes.set(xlabel="x", xlim=AXIS[[0, -1]], ylim=AXIS[[0, -1]], aspect="equal")
        axes.set_title(title, fontsize=11)
    all_axes[0].set_ylabel("y")
    figure.colorbar(filled, ax=all_axes, label="z", shrink=0.9)
    return figure


def write_peak_figure(study: PeakStudy, path: StrPath) -> None:
    with replacing(path, binary=True) as stream:
        peak_figure(study).savefig(stream, format="png", dpi=100)
