"""What ``wekaplugin explain`` prints."""

import textwrap
from collections.abc import Sequence
from dataclasses import replace
from typing import Any

from wekaplugin.data.dataset import Attribute
from wekaplugin.explain.rows import RowExplanation, rows_note
from wekaplugin.explain.sections import Context
from wekaplugin.explain.text import difference_format, shortened, signed
from wekaplugin.text.tables import TextTable


def explanation_text(model: Any, explained: Sequence[RowExplanation], context: Context) -> str:
    """With rows to explain, only the model's title is shown."""
    text, target = model.describe(context.most), model.target_
    blocks = [text.partition("\n\n")[0] if explained else text]
    blocks += [table.text() for table in model.tables_about(context)]
    blocks += [_words_table(row, target).text() for row in explained if row.words is not None]
    blocks += [replace(row.table, rows=_short(row.table.rows)).text() for row in explained]
    blocks += [textwrap.fill(rows_note(row, target), 100) for row in explained[:1]]
    return "\n\n".join(blocks)


def _words_table(row: RowExplanation, target: Attribute) -> TextTable:
    assert row.words is not None
    show = difference_format(Attribute(""), row.words["points"].abs().max())
    rows = [
        [shortened(name), shortened(word), signed(show(points))]
        for name, word, points in row.words.to_numpy()
    ]
    meaning = f"Points for {shortened(row.outcome)}" if target.is_nominal else "Points"
    return TextTable(
        f"Words of {row.title.replace('Row', 'row', 1)}", ["Text", "Word", meaning], rows, left=(0, 1)
    )


def _short(rows: Sequence[Sequence[str]]) -> list[list[str]]:
    return [[shortened(name, 60), shortened(value), *rest] for name, value, *rest in rows]
