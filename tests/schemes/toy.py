"""A whole scheme in one file: the mean target in each half of the first two attributes, as one pair term."""

import numpy as np

from wekaplugin.estimator.inputs import encode_numeric_target
from wekaplugin.estimator.regressor import Regressor
from wekaplugin.model.axes import Steps
from wekaplugin.model.densities.kernels import CurvePrior
from wekaplugin.model.model import Model
from wekaplugin.model.tables import Table
from wekaplugin.options.option import Option
from wekaplugin.schemes.registry import Scheme

SHRINKAGE = Option("-shrinkage", "shrinkage", float, 0.0, "Rows of average target added to each cell.", low=0)


class QuadrantRegressor(Regressor):
    OPTIONS = (SHRINKAGE,)

    def __init__(self, shrinkage=0.0):
        self.shrinkage = shrinkage

    def fit(self, X, y):
        target, cells = encode_numeric_target(y)
        data, y = self._start_fit(X, cells)
        pair = data.dense()[:, :2]
        medians, residuals, spread = np.median(pair, axis=0), y - y.mean(), y.std()
        sums, counts = np.zeros((3, 3)), np.full((3, 3), self.shrinkage + 1e-12)
        np.add.at(sums, tuple((pair > medians).T.astype(int)), residuals)
        np.add.at(counts, tuple((pair > medians).T.astype(int)), 1)
        # A normal prior, whose mean each point moves by one unit.
        nodes = np.linspace(-12, 12, 241) * spread
        prior = CurvePrior(y.mean(), nodes, -0.5 * (nodes / spread) ** 2, nodes[None] / spread**2)
        term = Table((0, 1), tuple(Steps(np.array([cut])) for cut in medians), (sums / counts)[..., None])
        self.model_, self.target_ = Model(prior, (term,)), target
        return self

    def _describe(self):
        return "Quadrant means"


ENTRY = Scheme("Quadrants", {"numeric": QuadrantRegressor}, QuadrantRegressor.OPTIONS)
