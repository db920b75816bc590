"""CSO-NBR's sections of a page: the artificial rows, and the search for them."""

from collections.abc import Sequence
from typing import Any

from wekaplugin.data.dataset import Attribute, Dataset
from wekaplugin.explain.effects import GlobalExplanation
from wekaplugin.explain.sections import Context
from wekaplugin.explain.text import difference_format, signed
from wekaplugin.report.model import strongest
from wekaplugin.report.page import Page
from wekaplugin.report.plots.panel import Gallery
from wekaplugin.report.plots.surrogates import convergence_panel, surrogate_gallery
from wekaplugin.schemes.cso.base import marked_cells
from wekaplugin.schemes.cso.evolution.space import origin_of_rows
from wekaplugin.schemes.cso.nearest import real_rows
from wekaplugin.text.tables import TextTable, counted

_SURROGATE_PANELS = 6
_SURROGATE_COLUMNS = 8
_SURROGATES_IN_SIGHT = 20


def surrogates_over(model: Any, real: Dataset, attributes: Sequence[Attribute]) -> Gallery:
    """`real` has the model's attributes, and its target last."""
    position = {attribute.name: j for j, attribute in enumerate(model.attributes_)}
    columns = [*(position[attribute.name] for attribute in attributes), len(position)]
    return surrogate_gallery(
        model.surrogate_cells_[:, columns], real.select(columns).dense(), [*attributes, model.target_]
    )


def add_search(page: Page, model: Any, context: Context) -> None:
    explanation = model.explain_global()
    shown = strongest(explanation, model, _SURROGATE_COLUMNS) or list(model.attributes_[:_SURROGATE_COLUMNS])
    page.section(
        "Artificial rows",
        f"The model is fitted on {counted(model.n_surrogates_, 'row')}. They "
        + origin_of_rows(bounded=model.bounded),
    )
    if context.rows is not None:
        page.add(surrogates_over(model, real_rows(model, context), shown[:_SURROGATE_PANELS]))
    table = _surrogate_table(model, explanation, shown)
    if len(table.rows) > _SURROGATES_IN_SIGHT:
        page.folded("The rows as a table", table)
    else:
        page.add(table)
    other_histories = [other.history_ for other in context.other_fits]
    behind = f" Grey lines are the {len(other_histories):,} other fits." if other_histories else ""
    page.section("Convergence", f"The swarm's best error so far.{behind}")
    page.add(convergence_panel(model.history_, model.target_, other_histories))


def _surrogate_table(model: Any, explanation: GlobalExplanation, shown: Sequence[Attribute]) -> TextTable:
    assert explanation.surrogates is not None
    increases, columns = explanation.surrogates["error_increase"], [*model.attributes_, model.target_]
    show = difference_format(model.target_, increases.abs().max())
    kept = [model.target_, *shown]
    texts = marked_cells(model.surrogate_cells_, columns, model.ranges_)
    cells = [texts[columns.index(column)] for column in kept]
    rows = zip(
        map(str, range(1, len(increases) + 1)), (signed(show(x)) for x in increases), *cells, strict=True
    )
    days = ", in days" if model.target_.kind == "date" else ""
    notes = [f"Loss is the rise in training RMSE when the row is left out{days}."]
    if len(shown) < len(model.attributes_):
        notes[0] += f" Shown are {len(shown)} of {len(model.attributes_):,} attributes."
    header = ["Row", "Loss", *(column.name for column in kept)]
    return TextTable(
        "", header, list(rows), notes, left=[0, *(j + 2 for j, c in enumerate(kept) if c.is_nominal)]
    )
