"""One evaluation as a line of the paper's Table 2."""

import math
from collections.abc import Callable

from wekaplugin.evaluation.catalogue import short_name
from wekaplugin.evaluation.comparison import Evaluation
from wekaplugin.evaluation.experiment.standings import Figure
from wekaplugin.text.tables import TextTable, figure


def table2_line(evaluation: Evaluation, dataset: str, show: Callable[[float], str]) -> TextTable:
    cells = {"Dataset": dataset}
    notes = []
    for name, result in evaluation.results.items():
        found = Figure.of(result.runs)
        spread = f" ± {show(found.deviation)}" if found.deviation > 0 else ""
        if name != "CSONBR":
            cells[short_name(name)] = show(found.mean) + spread
            continue
        cells["CSO-NBR (mean)"] = show(found.mean) + spread
        if not math.isnan(p_value := evaluation.p_value(name)):
            cells["p value"] = figure(p_value, ".4f")
            notes.append("The p value is from a one-sided t-test of CSO-NBR's runs against NBR.")
        cells["CSO-NBR (best)"] = show(found.best)
        notes.append("CSO-NBR (best) is chosen on the test rows, so it is optimistic.")
    return TextTable(
        "In the form of the paper's Table 2: test RMSE", list(cells), [list(cells.values())], notes
    )
