"""Cells as text."""

import numpy as np

from wekaplugin.data.dataset import Attribute


def shown(text: str) -> str:
    """A user's text for a message: quoted, on one line, and short."""
    return repr(text if len(text) <= 60 else text[:57] + "...")


def number_texts(numbers: np.ndarray, missing: str = "") -> list[str]:
    """The shortest texts that read back as the same doubles."""
    texts = [text.removesuffix(".0") for text in map(repr, numbers.tolist())]
    return [missing if text == "nan" else text for text in texts] if np.isnan(numbers).any() else texts


def cell_texts(attribute: Attribute, cells: np.ndarray) -> list[str]:
    """A column for people to read: numbers, labels, or ISO dates. A missing value is empty."""
    if attribute.kind == "numeric":
        return number_texts(cells)
    if attribute.kind == "date":
        short = (text.removesuffix(".000").removesuffix("T00:00:00") for text in iso_texts(cells, ""))
        return [text.replace("T", " ") for text in short]
    labels = [*attribute.labels, ""]
    return [labels[code] for code in label_codes(cells)]


def label_codes(cells: np.ndarray) -> list[int]:
    return np.nan_to_num(cells, nan=-1).astype(np.intp).tolist()


def iso_texts(cells: np.ndarray, missing: str) -> list[str]:
    texts = np.datetime_as_string(np.round(cells).astype("datetime64[ms]")).tolist()
    return [missing if text == "NaT" else text for text in texts]
