"""What ``wekaplugin explain`` prints."""

from collections.abc import Sequence
from typing import Any

from wekaplugin.data.dataset import Attribute
from wekaplugin.explain.rows import RowExplanation
from wekaplugin.explain.sections import Context
from wekaplugin.explain.text import difference_format, shortened, signed
from wekaplugin.text.cells import format_cells
from wekaplugin.text.tables import TextTable


def explanation_text(model: Any, explained: Sequence[RowExplanation], context: Context) -> str:
    """With rows to explain, only the model's title is shown."""
    text, target = model.describe(context.most), model.target_
    blocks = [text.partition("\n\n")[0] if explained else text]
    blocks += [table.text() for table in model.tables_about(context)]
    blocks += [_words_table(row, target).text() for row in explained if row.words is not None]
    days = ", in days" if target.kind == "date" else ""
    if explained and explained[0].has_contributions:
        blocks += [_contributions_table(row, target).text() for row in explained]
        blocks.append(
            f"Contributions are in the target's units{days}. With the baseline they add up to the prediction."
        )
    elif explained:
        blocks += [_row_table(row, target).text() for row in explained]
        blocks.append(
            "Evidence is in nats, and adds up. A shift is how far one attribute moves "
            f"the {'probability' if target.is_nominal else 'prediction'}{days},\n"
            "given the others; shifts do not add up."
        )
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


def _contributions_table(row: RowExplanation, target: Attribute) -> TextTable:
    lines, ends = row.lines, row.parts[["baseline", "prediction"]].to_numpy(float)
    show = difference_format(target, lines["amount"].abs().max())
    baseline, prediction = format_cells(target, ends) if target.kind == "date" else map(show, ends)
    rows = [[shortened(x.name), shortened(x.value), signed(show(x.amount))] for x in lines.itertuples()]
    rows += [[f"{row.weaker:,} weaker", "", signed(show(row.rest))]] * bool(row.weaker)
    rows = [["Baseline", "", baseline], *rows, ["Prediction", "", prediction]]
    return TextTable(
        f"{row.title}: predicted {row.prediction}", ["Term", "Value", "Contribution"], rows, left=(0, 1)
    )


def _row_table(row: RowExplanation, target: Attribute) -> TextTable:
    shift = (
        "{:z.1%}".format if target.is_nominal else difference_format(target, row.lines["shift"].abs().max())
    )
    nats = "{:+z.3f}".format
    rows = [
        [shortened(line.name), shortened(line.value), signed(shift(line.shift)), nats(line.amount)]
        for line in row.lines.itertuples()
    ]
    sums = {f"{row.weaker:,} weaker": row.rest} if row.weaker else {}
    sums |= {
        "Prior": row.parts["log_prior"],
        "Normaliser": row.parts["normaliser"],
        f"Log {'probability of' if target.is_nominal else 'density at'} {row.outcome}": row.parts[
            "log_posterior"
        ],
    }
    rows += [[name, "", "", nats(amount)] for name, amount in sums.items()]
    header = ["Attribute", "Value", "Shift", "Evidence"]
    return TextTable(f"{row.title}: predicted {row.prediction}", header, rows, left=(0, 1))
