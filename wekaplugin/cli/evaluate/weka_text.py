"""The blocks that WEKA users know, in WEKA's layout: the summary, the confusion matrix and predictions."""

import math
from collections.abc import Sequence
from decimal import ROUND_HALF_UP, Context, Decimal
from string import ascii_lowercase

import numpy as np

from wekaplugin.data.dataset import Dataset
from wekaplugin.data.schema.texts import cell_texts
from wekaplugin.evaluation.metrics import Scores
from wekaplugin.evaluation.protocols import Problem
from wekaplugin.text.cells import format_cells
from wekaplugin.text.tables import TextTable, number_format

_ROOM_FOR_ANY_DOUBLE = Context(prec=400)
_DETECTION = {
    "sensitivity": "Sensitivity",
    "specificity": "Specificity",
    "ppv": "Positive predictive value",
    "npv": "Negative predictive value",
}


def summary_text(scores: Scores) -> str:
    """Evaluation.toSummaryString, but that an undefined figure has no line and a tiny one is not 0."""

    def share(name: str) -> str:
        return f"{_cell(scores[name])}     {_cell(100 * scores[name] / scores['instances'])} %"

    lines = {}
    if scores["instances"] > 0:
        if "accuracy" in scores:
            lines["Correctly Classified Instances"] = share("correct")
            lines["Incorrectly Classified Instances"] = share("incorrect")
            lines["Kappa statistic"] = _cell(scores["kappa"])
            if "total_cost" in scores:
                lines |= {
                    "Total Cost": _cell(scores["total_cost"]),
                    "Average Cost": _cell(scores["average_cost"]),
                }
        else:
            lines["Correlation coefficient"] = _cell(scores["correlation"])
        for title, name in [("Mean absolute error", "mae"), ("Root mean squared error", "rmse")]:
            lines[title] = f"{scores[name]:12.3e}" if 0 < scores[name] < 0.00005 else _cell(scores[name])
        for title, name in [("Relative absolute error", "rae"), ("Root relative squared error", "rrse")]:
            if not math.isnan(scores[name]):
                lines[title] = f"{_cell(100 * scores[name])} %"
    if scores["unclassified"] > 0:
        lines["UnClassified Instances"] = share("unclassified")
    lines["Total Number of Instances"] = _cell(scores["instances"])
    if scores["missing_target"] > 0:
        lines["Ignored Class Unknown Instances"] = f"        {_cell(scores['missing_target'])}"
    return "\n".join(f"{title:<35}{text}".rstrip() for title, text in lines.items())


def detection_text(scores: Scores, positive: str) -> str:
    """In the summary's layout."""
    lines = {
        title: "      ?" if math.isnan(scores[name]) else f"{_cell(100 * scores[name])} %"
        for name, title in _DETECTION.items()
    }
    return "\n".join(f"{title:<35}{text}" for title, text in {"Positive class": positive, **lines}.items())


def confusion_text(matrix: np.ndarray, classes: Sequence[str]) -> str:
    decimals = 0 if (matrix == matrix.round()).all() else 2
    names = [_letters(index) for index in range(len(classes))]
    cells = [[_rounded(count, decimals) for count in row] for row in matrix]
    width = 1 + max(len(text) for row in (names, *cells) for text in row)

    def line(texts: Sequence[str]) -> str:
        return "".join(text.rjust(width) for text in texts)

    rows = (
        f"{line(row)} |{line([name])} = {label}"
        for row, name, label in zip(cells, names, classes, strict=True)
    )
    return "\n".join([f"{line(names)}   <-- classified as", *rows])


def predictions_text(problem: Problem, predicted: np.ndarray, columns: Dataset) -> str:
    """WEKA's columns, in which inst# restarts with each fold; then the row in the file, and `columns`."""
    actual = problem.targets[problem.test_rows]
    folds = problem.folds[: problem.folds_per_repeat]
    table = {"inst#": [str(k) for fold in folds for k in range(1, len(fold.test) + 1)]}
    if problem.classes is None:
        table |= _numeric_predictions(problem, actual, predicted)
    else:
        table |= _nominal_predictions(problem.classes, actual, predicted, problem.stakes.choose(predicted))
    rows = problem.test_rows - problem.first_row_of_tested_file
    table["row"] = [str(row + 1) for row in rows]
    extras = [
        [text or "?" for text in cell_texts(attribute, columns.column(j)[rows])]
        for j, attribute in enumerate(columns.attributes)
    ]
    return TextTable(
        "", [*table, *columns.names], list(zip(*table.values(), *extras, strict=True)), left=()
    ).text()


def _numeric_predictions(problem: Problem, actual: np.ndarray, predicted: np.ndarray) -> dict[str, list[str]]:
    show = number_format([float(np.nanstd(predicted))], decimals=3)
    figures = {"actual": actual, "predicted": predicted, "error": predicted - actual}
    texts = {name: ["?" if math.isnan(x) else show(x) for x in values] for name, values in figures.items()}
    target = problem.data.attributes[problem.target]
    if target.kind == "date":
        texts |= {name: format_cells(target, figures[name]) for name in ("actual", "predicted")}
    return texts


def _nominal_predictions(
    classes: Sequence[str], actual: np.ndarray, probabilities: np.ndarray, chosen: np.ndarray
) -> dict[str, list[str]]:
    labels = [*(f"{code}:{label}" for code, label in enumerate(classes, 1)), "?"]
    truth = np.nan_to_num(actual, nan=-1).astype(np.intp)
    return {
        "actual": [labels[code] for code in truth],
        "predicted": [labels[code] for code in chosen],
        "error": ["+" if wrong else "" for wrong in (truth != chosen) & (truth >= 0) & (chosen >= 0)],
        "prediction": [f"{probability:.3f}" for probability in probabilities[np.arange(len(chosen)), chosen]],
    }


def _cell(value: float) -> str:
    """Utils.doubleToString(value, 12, 4): the decimal points line up."""
    whole, point, fraction = _rounded(value, 4).partition(".")
    return f"{whole:>7}{point}{fraction}".ljust(12) if len(whole) <= 7 else f"{whole}{point}{fraction}"


def _rounded(value: float, decimals: int) -> str:
    if not math.isfinite(value):
        return "?"
    text = f"{Decimal(value).quantize(Decimal(1).scaleb(-decimals), ROUND_HALF_UP, _ROOM_FOR_ANY_DOUBLE):f}"
    return text.rstrip("0").rstrip(".") if decimals else text


def _letters(index: int) -> str:
    """a to z, then aa, ab and so on."""
    rest, last = divmod(index, 26)
    return (_letters(rest - 1) if rest else "") + ascii_lowercase[last]
