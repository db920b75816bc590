"""The term of a text: a table of points with a line for each word."""

from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property

import numpy as np

from wekaplugin.data.dataset import Attribute, Dataset
from wekaplugin.data.schema.texts import cell_texts
from wekaplugin.data.schema.words import Vocabulary
from wekaplugin.model.axes import Labels
from wekaplugin.model.outcomes import Outcomes
from wekaplugin.model.parts import Reader, Term, are_points, lies_within
from wekaplugin.model.tables import Table


@dataclass(frozen=True, eq=False)
class Words(Term, kind="words"):
    """A text gets the `points` of each line that it has: its words, and last "any text" or else "blank".

    `points` is lines by totals. `shares` of the training rows had each line, and `size` is the mean size of
    their points; scoring needs neither.
    """

    words: tuple[str, ...]
    points: np.ndarray
    shares: np.ndarray
    size: float

    @cached_property
    def vocabulary(self) -> Vocabulary:
        return Vocabulary(self.words)

    def bound_to(self, data: Dataset) -> Table:
        """With a line for each of the texts that these rows have, which then serve as labels."""
        attribute, cells = data.attributes[self.columns[0]], data.column(self.columns[0])
        codes = np.unique(cells[cells >= 0]) if (cells >= 0).any() else np.array([-1.0])
        lines = self.vocabulary.lines_of([*cell_texts(attribute, codes), "", ""])
        return Table(self.columns, (Labels.apart(codes),), lines @ self.points)

    def reader(self, outcomes: Outcomes) -> Reader:
        raise TypeError("a cell only numbers a text: bind the model to the rows first")

    def fits(self, totals: int) -> bool:
        return self.points.shape[1] == totals

    def suits(self, header: Sequence[Attribute]) -> bool:
        return super().suits(header) and header[self.columns[0]].kind == "string"

    def is_sound(self) -> bool:
        fits = self.points.shape[:-1] == self.shares.shape == (len(set(self.words)) + 2,)
        is_small = are_points(self.points, self.size) and lies_within(self.shares, 0, 2)
        is_table = len(self.columns) == 1 and 0 < len(self.words) == len(set(self.words))
        return fits and is_small and is_table and self.size >= 0
