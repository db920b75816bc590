"""What ``wekaplugin monitor`` prints."""

from wekaplugin.evaluation.monitoring.outcomes import FIGURES
from wekaplugin.evaluation.monitoring.watching import SHIFTED, Batch, Monitoring
from wekaplugin.explain.text import signed
from wekaplugin.text.tables import TextTable, counted, figure

_MOST_ATTRIBUTES = 100
_BY_PERIOD = ("accuracy", "auc", "rmse", "actual_over_expected")


def tables_of(found: Monitoring) -> list[TextTable]:
    whole = found.whole
    total = [
        "(total)",
        figure(whole.total_psi, ".3f"),
        signed(f"{whole.attributes['shift'].sum():z.3g}"),
        "",
        "",
        "",
    ]
    rows = [
        [str(name), f"{psi:.3f}", signed(f"{shift:z.3g}"), *(f"{each:.1%}" for each in shares)]
        for name, psi, shift, *shares in whole.attributes.head(_MOST_ATTRIBUTES).itertuples()
    ]
    header = ["Attribute", "PSI", "Shift in points", "Blank", "Blank in training", "New labels"]
    tables = [TextTable(f"Stability of {counted(whole.rows, 'row')}", header, [total, *rows])]
    tables += accuracy_tables(whole)
    if found.periods:
        shown = [name for name in _BY_PERIOD if name in whole.figures]
        header = [
            "Period",
            "Rows",
            "PSI of the total",
            "Least stable",
            "Its PSI",
            *map(FIGURES.__getitem__, shown),
        ]
        rows = [[name, *_period(each, shown)] for name, each in found.periods.items()]
        tables.append(TextTable("By period", header, rows, left=(0, 3)))
    return tables


def accuracy_tables(whole: Batch) -> list[TextTable]:
    tables = []
    if whole.figures:
        rows = [[FIGURES[name], figure(value, ".5g")] for name, value in whole.figures.items()]
        tables.append(TextTable("Accuracy", ["Figure", "Value"], rows))
    if whole.calibration is not None:
        rows = [[f"{size:,.0f}", f"{a:.4g}", f"{b:.4g}"] for size, a, b in whole.calibration.to_numpy()]
        tables.append(TextTable("Calibration, by the total", ["Rows", "Predicted", "Actual"], rows, left=()))
    return tables


def _period(batch: Batch, shown: list[str]) -> list[str]:
    name, psi = next(iter(batch.psi.items()), ("", 0))
    figures = (figure(batch.figures.get(each, float("nan")), ".4g") for each in shown)
    return [f"{batch.rows:,}", figure(batch.total_psi, ".3f"), name, f"{psi:.3f}", *figures]


def verdict(found: Monitoring) -> str:
    indices = {"the total": found.whole.total_psi} | found.psi
    if shifted := [f"{name} ({psi:.2f})" for name, psi in indices.items() if psi >= SHIFTED]:
        return f"Shifted, with an index of {SHIFTED} or more: {', '.join(shifted[:12])}."
    return f"Stable: no index reaches {SHIFTED}."
