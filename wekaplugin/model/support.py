"""How much the training rows had to say about a model. Scoring does not need it."""

from dataclasses import dataclass

import numpy as np

from wekaplugin.model.parts import Part, lies_within
from wekaplugin.model.tables import Table


@dataclass(frozen=True, eq=False)
class Support(Part, kind="support"):
    """`shares` of the rows fall on each line, or on each cell of a pair.

    `errors` are the standard errors of one attribute's points. A pair has none.
    """

    shares: np.ndarray
    errors: np.ndarray

    def is_sound(self) -> bool:
        return lies_within(self.shares, 0, 2) and self.shares.sum() > 0 and lies_within(self.errors, 0, 1e100)

    def fits(self, table: Table) -> bool:
        has_errors = len(table.axes) > 1 or self.errors.shape == table.points.shape
        return has_errors and self.shares.shape == table.points.shape[:-1]


@dataclass(frozen=True, eq=False)
class Profile(Part, kind="profile"):
    """How so many training `rows` were spread. These tables have shares of the rows in place of points.

    There is one for each attribute in use. Those of `totals` are for the sum of a row's points, by total.
    """

    rows: float = 0.0
    attributes: tuple[Table, ...] = ()
    totals: tuple[Table, ...] = ()

    def is_sound(self) -> bool:
        return all(len(t.axes) == 1 and lies_within(t.points, 0, 2) for t in (*self.attributes, *self.totals))
