"""What ``wekaplugin explain`` prints."""

from collections.abc import Sequence
from dataclasses import replace
from typing import Any

from wekaplugin.data.dataset import Attribute
from wekaplugin.explain.sections import Context
from wekaplugin.explain.stories import RowStory
from wekaplugin.explain.text import difference_format, shortened, signed
from wekaplugin.text.cells import format_cells
from wekaplugin.text.tables import Table


def explanation_text(model: Any, stories: Sequence[RowStory], context: Context) -> str:
    blocks = [model._text(context.most), *(table.text() for table in model._tables_about(context))]
    blocks += [_words_table(story, model.target_).text() for story in stories if story.words is not None]
    if stories and stories[0].contributions is not None:
        blocks += [_contributions_table(story, model.target_).text() for story in stories]
        days = ", in days" if model.target_.kind == "date" else ""
        blocks.append(
            f"Contributions are in the target's units{days}. With the baseline they add up to the prediction."
        )
        stories = [
            replace(story, title=f"Evidence for {story.title.replace('Row', 'row', 1)}") for story in stories
        ]
    blocks += [_row_table(story, model.target_).text() for story in stories]
    if stories:
        moved = "probability" if model.target_.is_nominal else "prediction"
        days = ", in days" if model.target_.kind == "date" else ""
        blocks.append(
            "Evidence is in nats, and adds up. A shift is how far one attribute moves "
            f"the {moved}{days},\ngiven the others; shifts do not add up."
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
    lines, ends = story.contributions, story.parts[["baseline", "prediction"]].to_numpy(float)
    assert lines is not None
    show = difference_format(target, lines["amount"].abs().max())
    baseline, prediction = format_cells(target, ends) if target.kind == "date" else map(show, ends)
    rows = [
        [shortened(term), shortened(value), signed(show(amount))] for term, value, amount in lines.to_numpy()
    ]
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
        [shortened(line.attribute), shortened(line.value), signed(shift(line.shift)), nats(line.evidence)]
        for line in story.lines.itertuples()
    ]
    sums = {f"{story.weaker:,} weaker": story.weaker_evidence} if story.weaker else {}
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
