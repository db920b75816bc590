"""What ``wekaplugin explain`` prints."""

from collections.abc import Sequence
from typing import Any

from wekaplugin.data.dataset import Attribute
from wekaplugin.explain.sections import Context
from wekaplugin.explain.stories import RowStory
from wekaplugin.explain.text import difference_format, shortened, signed
from wekaplugin.text.cells import format_cells
from wekaplugin.text.tables import Table


def explanation_text(model: Any, stories: Sequence[RowStory], context: Context) -> str:
    """With rows to explain, only the model's title is shown."""
    text, target = model._text(context.most), model.target_
    blocks = [text.partition("\n\n")[0] if stories else text]
    blocks += [table.text() for table in model._tables_about(context)]
    blocks += [_words_table(story, target).text() for story in stories if story.words is not None]
    days = ", in days" if target.kind == "date" else ""
    if stories and stories[0].has_contributions:
        blocks += [_contributions_table(story, target).text() for story in stories]
        blocks.append(
            f"Contributions are in the target's units{days}. With the baseline they add up to the prediction."
        )
    elif stories:
        blocks += [_row_table(story, target).text() for story in stories]
        blocks.append(
            "Evidence is in nats, and adds up. A shift is how far one attribute moves "
            f"the {'probability' if target.is_nominal else 'prediction'}{days},\n"
            "given the others; shifts do not add up."
        )
    return "\n\n".join(blocks)


def _words_table(story: RowStory, target: Attribute) -> Table:
    assert story.words is not None
    show = difference_format(Attribute(""), story.words["points"].abs().max())
    rows = [
        [shortened(name), shortened(word), signed(show(points))]
        for name, word, points in story.words.to_numpy()
    ]
    meaning = f"Points for {shortened(story.outcome)}" if target.is_nominal else "Points"
    return Table(
        f"Words of {story.title.replace('Row', 'row', 1)}", ["Text", "Word", meaning], rows, left=(0, 1)
    )


def _contributions_table(story: RowStory, target: Attribute) -> Table:
    lines, ends = story.lines, story.parts[["baseline", "prediction"]].to_numpy(float)
    show = difference_format(target, lines["amount"].abs().max())
    baseline, prediction = format_cells(target, ends) if target.kind == "date" else map(show, ends)
    rows = [[shortened(x.name), shortened(x.value), signed(show(x.amount))] for x in lines.itertuples()]
    rows += [[f"{story.weaker:,} weaker", "", signed(show(story.rest))]] * bool(story.weaker)
    rows = [["Baseline", "", baseline], *rows, ["Prediction", "", prediction]]
    return Table(
        f"{story.title}: predicted {story.prediction}", ["Term", "Value", "Contribution"], rows, left=(0, 1)
    )


def _row_table(story: RowStory, target: Attribute) -> Table:
    shift = (
        "{:z.1%}".format if target.is_nominal else difference_format(target, story.lines["shift"].abs().max())
    )
    nats = "{:+z.3f}".format
    rows = [
        [shortened(line.name), shortened(line.value), signed(shift(line.shift)), nats(line.amount)]
        for line in story.lines.itertuples()
    ]
    sums = {f"{story.weaker:,} weaker": story.rest} if story.weaker else {}
    sums |= {
        "Prior": story.parts["log_prior"],
        "Normaliser": story.parts["normaliser"],
        f"Log {'probability of' if target.is_nominal else 'density at'} {story.outcome}": story.parts[
            "log_posterior"
        ],
    }
    rows += [[name, "", "", nats(amount)] for name, amount in sums.items()]
    header = ["Attribute", "Value", "Shift", "Evidence"]
    return Table(f"{story.title}: predicted {story.prediction}", header, rows, left=(0, 1))
