"""The real rows nearest to each artificial one. A model keeps only their positions, not their values."""

from typing import Any

import numpy as np
import pandas as pd

from wekaplugin.data.dataset import Attribute, Dataset
from wekaplugin.data.schema.alignment import align
from wekaplugin.explain.rows import value_text
from wekaplugin.explain.sections import Context
from wekaplugin.explain.text import shortened
from wekaplugin.schemes.cso.roles import nearest_rows
from wekaplugin.text.cells import format_cells
from wekaplugin.text.tables import TextTable, figure

_ATTRIBUTES_SHOWN = 6


def real_rows(model: Any, context: Context) -> Dataset:
    """Under the model's attributes, and its target last."""
    assert context.rows is not None
    return align(context.rows, (*model.attributes_, model.target_))


def nearest_table(model: Any, context: Context, each: int) -> TextTable:
    real, numbers = real_rows(model, context), context.row_numbers
    cells, columns = real.dense(), real.attributes
    found = nearest_rows(model.surrogate_cells_, cells[:, :-1], cells[:, -1], columns)
    nearest, distances = (table[:, :each] for table in found)
    importances = model.explain_global().importances
    names = pd.Index(real.names[:-1])
    ranked = np.arange(len(names)) if importances is None else names.get_indexer(importances["attribute"])
    shown = [len(names), *ranked[:_ATTRIBUTES_SHOWN]]
    # Each artificial row, and under it its neighbours.
    both = np.concatenate([model.surrogate_cells_[:, None, shown], cells[:, shown][nearest]], axis=1)
    texts = [_texts(columns[j], both[..., k].ravel()) for k, j in enumerate(shown)]
    leads = []
    for number, (rows, gaps) in enumerate(zip(nearest, distances, strict=True), 1):
        leads.append([f"Artificial {number}", ""])
        leads += [[f"  row {numbers[row]}", figure(gap, ".3f")] for row, gap in zip(rows, gaps, strict=True)]
    return TextTable(
        "",
        ["", "Distance", *(shortened(columns[j].name, 24) for j in shown)],
        [[*lead, *line] for lead, line in zip(leads, zip(*texts, strict=True), strict=True)],
        ["Distance is Gower's over all columns: 0 for equal rows, 1 for rows a whole range apart in each."],
    )


def _texts(column: Attribute, cells: np.ndarray) -> list[str]:
    if column.is_nominal:
        return [shortened(value_text(column, cell), 24) for cell in cells]
    return ["missing" if text == "?" else text for text in format_cells(column, cells)]
