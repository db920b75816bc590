"""What `wekaplugin predict` gives, and the check that an export gives the same."""

from dataclasses import dataclass
from functools import cache
from pathlib import Path
from tempfile import TemporaryDirectory

import numpy as np
import pandas as pd
import pytest

from tests.export import fitted, generated
from wekaplugin import save_model
from wekaplugin.cli.main import main
from wekaplugin.data.dataset import Attribute, Dataset
from wekaplugin.data.io.writing import write_arff

NAMES = [*generated.models(), *fitted.FITS]


@dataclass(frozen=True)
class Case:
    """`rows` start with a column "id", and `added` are the columns of predict -points."""

    model: object
    rows: Dataset
    added: pd.DataFrame

    @property
    def answers(self):
        return self.added.iloc[:, : len(self.model.points_model().columns(0.9))]

    def check(self, found, rows=slice(None)):
        """Some of the added columns, as lists by name. They may differ by 1e-6 of the target's spread."""
        assert found
        for name, values in found.items():
            expected = self.added[name].iloc[rows]
            if name == "prediction" and self.model.target_.is_nominal:
                assert list(values) == list(expected)
                continue
            spread = (
                np.std(numbers(self.added["prediction"])) if name in ("prediction", "lower", "upper") else 1
            )
            np.testing.assert_allclose(numbers(values), numbers(expected), 0, 1e-6 * spread, err_msg=name)

    def check_reasons(self, found):
        for name, expected in self.model.reasons(self.rows, 3).items():
            values = [None if pd.isna(x) else x for x in found[name]]
            assert values == pytest.approx([None if pd.isna(x) else x for x in expected], abs=1e-5), name


def numbers(values):
    """Dates become milliseconds."""
    if isinstance(next(iter(values)), int | float):
        return np.array(values, float)
    moments = pd.to_datetime(list(values), utc=True, format="ISO8601")
    return ((moments - pd.Timestamp(0, tz="UTC")) / pd.Timedelta(1, "ms")).to_numpy()


def predicted(model, rows, *options):
    with TemporaryDirectory() as folder:
        saved, given, output = (Path(folder, name) for name in ("model.json", "rows.arff", "out.parquet"))
        save_model(model, saved)
        write_arff(rows, given)
        assert main(["predict", str(saved), str(given), "-o", str(output), *options]) == 0
        return pd.read_parquet(output).iloc[:, len(rows.attributes) :]


def case_of(model, rows):
    ids = np.arange(len(rows))
    rows = Dataset((Attribute("id"), *rows.attributes), np.c_[ids, rows.values], rows.weights)
    return Case(model, rows, predicted(model, rows, "-points"))


@cache
def case(name):
    model = fitted.model(name) if name in fitted.FITS else generated.models()[name]
    return case_of(model, generated.rows(model))


def plain_rows(rows):
    """As a driver takes them: None, text, numbers (whole ones as int), and dates with no zone."""

    def plain(attribute, cell):
        if np.isnan(cell):
            return None
        if attribute.kind == "date":
            return pd.Timestamp(round(cell), unit="ms").to_pydatetime()
        return attribute.labels[int(cell)] if attribute.is_nominal else int(cell) if cell % 1 == 0 else cell

    return [list(map(plain, rows.attributes, row)) for row in rows.values.tolist()]
