"""Writing a table a chunk at a time, in memory that does not grow with its rows."""

import csv
import io
import tempfile
from collections.abc import Iterable, Iterator
from dataclasses import replace
from itertools import chain

from wekaplugin.data.dataset import Attribute
from wekaplugin.data.table import Chunk
from wekaplugin.data.writing import arff_header, arff_rows, cell_texts, spreadsheet_text

MOST_LABELS = 10_000


def csv_pieces(chunks: Iterable[Chunk]) -> Iterator[str]:
    """Standard CSV: commas, decimal points, ISO dates, and an empty cell for a missing value."""
    for number, (data, spellings) in enumerate(chunks):
        cells = data.dense()
        columns = [
            spellings[j] if j in spellings else cell_texts(_defused(attribute), cells[:, j])
            for j, attribute in enumerate(data.attributes)
        ]
        header = [] if number else [list(map(spreadsheet_text, data.names))]
        text = io.StringIO()
        csv.writer(text, lineterminator="\n").writerows(chain(header, zip(*columns, strict=True)))
        yield text.getvalue()


def arff_pieces(chunks: Iterable[Chunk]) -> Iterator[str]:
    """The header must declare labels that only the last row may have, so the rows wait in a scratch file.

    A column whose labels keep growing, past `MOST_LABELS`, is declared as a string attribute.
    """
    attributes: list[Attribute] = []
    with tempfile.TemporaryFile("w+", encoding="utf-8", newline="") as rows:
        for data, _ in chunks:
            attributes = list(map(_widened, attributes or data.attributes, data.attributes))
            relation = data.relation
            rows.write(arff_rows(data))
        yield arff_header(relation, attributes)
        rows.seek(0)
        while piece := rows.read(2**16):
            yield piece


def _defused(attribute: Attribute) -> Attribute:
    return replace(attribute, labels=tuple(map(spreadsheet_text, attribute.labels)))


def _widened(so_far: Attribute, latest: Attribute) -> Attribute:
    if not so_far.is_nominal or so_far.labels == latest.labels:
        return so_far
    labels = tuple(dict.fromkeys(so_far.labels + latest.labels))
    return replace(so_far, labels=labels) if len(labels) <= MOST_LABELS else Attribute(so_far.name, "string")
