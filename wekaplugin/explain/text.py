"""Effects in a few lines of text."""

from collections.abc import Callable

import numpy as np
import pandas as pd

from wekaplugin.data.dataset import Attribute
from wekaplugin.data.schema.frames import label_text
from wekaplugin.explain.effects import GlobalExplanation
from wekaplugin.text.cells import elided
from wekaplugin.text.tables import align_columns

ATTRIBUTES_SHOWN = 12
_LEVELS = (0.05, 0.275, 0.5, 0.725, 0.95)
_DAY = 864e5


def effects_text(explanation: GlobalExplanation, target: Attribute, most: int) -> str:
    """A line for each of the strongest attributes, with its effect at up to five of its values."""
    importances, effects = explanation.importances, explanation.effects
    assert importances is not None and effects is not None
    strong = importances[importances["importance"] > 0]
    if strong.empty:
        return "No attribute changes the prediction."
    shown = strong.head(most)
    by_name = dict(list(effects[effects["attribute"].isin(shown["attribute"])].groupby("attribute")))
    show: Callable[[float], str]
    if target.is_nominal:
        title, show = f"Likeliest {target.name} from each attribute alone", "{:.3f}".format
        cells = [_likeliest_classes(by_name[name]) for name in shown["attribute"]]
    else:
        title = f"Effects on {target.name}, {'in days, ' if target.kind == 'date' else ''}against its average"
        show = difference_format(target, shown["importance"].iloc[0])
        cells = [
            [
                f"{shortened(line.label, 24)}: {signed(show(line.effect))}"
                for line in _samples(by_name[name]).itertuples()
            ]
            for name in shown["attribute"]
        ]
    names, figures = (
        ["Attribute", *map(shortened, shown["attribute"])],
        ["Importance", *map(show, shown["importance"])],
    )
    texts = ["Value: class" if target.is_nominal else "Value: effect", *map("   ".join, cells)]
    lines = [align_columns(list(zip(names, figures, texts, strict=True)), left=(0, 2))]
    if len(strong) > most:
        lines.append(f"and {len(strong) - most:,} weaker")
    return "\n".join([f"{title}:", *lines])


def difference_format(target: Attribute, typical: float) -> Callable[[float], str]:
    """For differences in the target: three digits of a `typical` one. Those of dates are in days."""
    unit = _DAY if target.kind == "date" else 1
    size = abs(typical) / unit if 0 < abs(typical) < np.inf else 1
    decimals = max(0, 2 - int(np.floor(np.log10(size))))
    style = "z.2e" if decimals > 8 or size >= 1e12 else f"z.{decimals}f"
    return lambda value: "?" if np.isnan(value) else format(value / unit, style)


def shortened(text: str, most: int = 40) -> str:
    """On one line. The end is kept, since long names often differ only there."""
    text = " ".join(text.splitlines())
    return text if len(text) <= most else elided(text, most - 3 - most // 3, most // 3, "...")


def signed(number: str) -> str:
    return f"+{number}" if number[0].isdigit() and float(number.removesuffix("%")) else number


def _samples(lines: pd.DataFrame) -> pd.DataFrame:
    """Values spread over the bulk of the rows, or the commonest labels."""
    lines = lines[lines["share"] > 0]
    if len(lines) <= len(_LEVELS):
        return lines
    if lines["value"].isna().all():
        return lines.nlargest(len(_LEVELS), "share").sort_index()
    places = np.searchsorted(lines["share"].cumsum(), _LEVELS)
    return lines.iloc[np.unique(places) if np.ptp(places) else [0, len(lines) // 2, -1]]


def _likeliest_classes(lines: pd.DataFrame) -> list[str]:
    probabilities = lines["probability"].to_numpy().reshape(-1, lines["class"].nunique())
    best = lines.iloc[np.arange(len(probabilities)) * probabilities.shape[1] + probabilities.argmax(axis=1)]
    chosen = _samples(best)[["label", "class", "probability"]].itertuples(index=False)
    return [
        f"{shortened(label, 24)}: {shortened(label_text(name), 24)} {probability:.0%}"
        for label, name, probability in chosen
    ]
