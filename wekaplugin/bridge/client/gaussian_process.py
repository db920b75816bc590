"""WEKA's GaussianProcesses with an RBF kernel, tuned on the training rows as in Mayo and Frank's paper."""

from dataclasses import replace

import numpy as np
from scipy.linalg import lapack

from wekaplugin.bridge.client.baselines import WekaModel, as_input, explained, make_classifier
from wekaplugin.bridge.client.jvm import finish, java_class
from wekaplugin.data.dataset import Dataset
from wekaplugin.data.splits.folds import cross_validation
from wekaplugin.errors import DataError
from wekaplugin.parallel import checkpoint

GRID = tuple(float(f"1e{power}") for power in range(-5, 6))
"""The values of both gamma and noise."""
FOLDS = 10
FOLD_SEED = 1

# Every step is cubic in the rows.
MOST_ROWS_FITTED = 1500
MOST_ROWS_TUNED = 600
MOST_ROWS_TUNED_BY_WEKA = 500

_LARGEST_OFFSET = 1e5
_ZERO_R = "weka.classifiers.rules.ZeroR"


def tuned_gaussian_process(train: Dataset, target: int, *, exact: bool = False, seed: int = 1) -> WekaModel:
    """The fitted model of the grid's cell with the lowest cross-validated RMSE. `seed` draws the samples.

    With `exact`, WEKA scores the cells itself where that takes no more than minutes, and tuning sees all
    the rows that the model does.
    """
    known, target = _usable(train, target)
    fitted = _sample(known, MOST_ROWS_FITTED, seed)
    y = fitted.column(target)
    if np.ptp(y) == 0:  # GaussianProcesses divides by the target's range
        return WekaModel(_ZERO_R, "the target is constant, so ZeroR stands in").fit(fitted, target)

    offset = float(y.min()) if np.abs(y).max() > _LARGEST_OFFSET * np.ptp(y) else 0.0
    fitted = _shifted(fitted, target, offset)
    tuned = fitted if exact else _sample(fitted, MOST_ROWS_TUNED, seed)
    by_weka = exact and len(tuned) <= MOST_ROWS_TUNED_BY_WEKA
    errors = weka_grid(tuned, target) if by_weka else numpy_grid(tuned, target)
    gamma, noise = (GRID[k] for k in np.unravel_index(np.argmin(errors), errors.shape))

    notes = [f"gamma {gamma:g}, noise {noise:g}"]
    if exact and not by_weka:
        notes.append("grid searched in numpy")
    if len(tuned) < len(fitted):
        notes.append(f"tuned on a sample of {len(tuned):,} rows")
    if len(fitted) < len(known):
        notes.append(f"fitted on a sample of {len(fitted):,} of {len(known):,} rows")
    return _OffsetModel(specification(gamma, noise), "; ".join(notes), offset).fit(fitted, target)


def specification(gamma: float, noise: float) -> str:
    kernel = f"weka.classifiers.functions.supportVector.RBFKernel -G {gamma!r}"
    return f'weka.classifiers.functions.GaussianProcesses -L {noise!r} -K "{kernel}"'


def weka_grid(data: Dataset, target: int) -> np.ndarray:
    """The RMSE of WEKA's ``crossValidateModel`` in each cell: shape (gamma, noise)."""
    instances, folds = as_input(data, target), min(FOLDS, len(data))
    jobs = java_class("wekaplugin.Job")
    errors = np.empty((len(GRID), len(GRID)))
    for i, j in np.ndindex(errors.shape):
        checkpoint()
        spec = specification(GRID[i], GRID[j])
        with explained(spec, data):
            errors[i, j] = finish(jobs.crossValidate(make_classifier(spec), instances, folds, FOLD_SEED))
    return np.where(np.isnan(errors), np.inf, errors)


def numpy_grid(data: Dataset, target: int) -> np.ndarray:
    """What `weka_grid` gives, with one factorisation for all the noises of a fold and gamma."""
    cells, weights = data.dense(), data.weights
    y = cells[:, target] / np.abs(cells[:, target]).max(initial=np.finfo(float).tiny)
    squares = np.zeros((len(GRID), len(GRID)))
    for train, test in cross_validation(len(data), min(FOLDS, len(data)), FOLD_SEED):
        distances = _squared_distances(_features(data, cells, target, train), np.r_[train, test], len(train))
        residuals = y - np.average(y[train], weights=weights[train])
        roots = np.sqrt(weights[train])
        for i, gamma in enumerate(GRID):
            checkpoint()
            kernel = _rbf(distances, gamma) * roots
            coefficients = _solve_for_noises(kernel[: len(train)] * roots[:, None], roots * residuals[train])
            squares[i] += weights[test] @ (kernel[len(train) :] @ coefficients - residuals[test, None]) ** 2
    return np.sqrt(squares / weights.sum()) * np.abs(cells[:, target]).max()


class _OffsetModel(WekaModel):
    """Fitted on the target minus `offset`, since WEKA's scaling loses the digits of one far from zero."""

    def __init__(self, spec: str, note: str, offset: float) -> None:
        super().__init__(spec, f"{note}; target less {offset:g}" if offset else note)
        self._offset = offset

    def predict(self, test: Dataset) -> np.ndarray:
        return super().predict(test) + self._offset


def _usable(train: Dataset, target: int) -> tuple[Dataset, int]:
    target = train.index(target)
    if train.attributes[target].kind not in ("numeric", "date"):
        raise DataError(f"GPR needs a numeric target, and {train.names[target]!r} is not", train.source)
    rows = np.flatnonzero(~np.isnan(train.column(target)) & (train.weights > 0))
    if not len(rows):
        raise DataError("there is no row with a known target and a weight above zero", train.source)
    columns = [j for j, attribute in enumerate(train.attributes) if attribute.kind != "string"]
    return train.take(rows).select(columns), columns.index(target)


def _sample(data: Dataset, size: int, seed: int) -> Dataset:
    if len(data) <= size:
        return data
    return data.take(np.sort(np.random.default_rng(seed % 2**32).choice(len(data), size, replace=False)))


def _shifted(data: Dataset, target: int, offset: float) -> Dataset:
    if not offset:
        return data
    cells = data.dense().copy()
    cells[:, target] -= offset
    return replace(data, values=cells)


def _features(data: Dataset, cells: np.ndarray, target: int, train: np.ndarray) -> np.ndarray:
    """All rows after ReplaceMissingValues, NominalToBinary and Normalize, each set up on `train`."""
    blocks = [np.empty((len(cells), 0))]
    for j, attribute in enumerate(data.attributes):
        column = cells[:, j]
        known = train[~np.isnan(column[train])]
        if j == target or not len(known):
            continue
        if attribute.is_nominal:
            totals = np.bincount(column[known].astype(np.intp), data.weights[known])
            column = np.nan_to_num(column, nan=float(totals.argmax()))
        else:
            column = np.nan_to_num(column, nan=np.average(column[known], weights=data.weights[known]))
        has_indicators = len(attribute.labels) > 2
        blocks.append(column[:, None] == np.unique(column[known]) if has_indicators else column[:, None])
    features = np.hstack(blocks)
    low, span = features[train].min(axis=0), np.ptp(features[train], axis=0)
    return np.divide(features - low, span, out=np.zeros_like(features), where=span > 0)


def _squared_distances(features: np.ndarray, rows: np.ndarray, n_train: int) -> np.ndarray:
    """From each of `rows` to the first `n_train` of them."""
    points = features[rows]
    norms = np.einsum("ij,ij->i", points, points)
    distances = np.maximum(norms[:, None] + norms[:n_train] - 2 * points @ points[:n_train].T, 0)
    np.fill_diagonal(distances, 0)
    return distances


def _rbf(distances: np.ndarray, gamma: float) -> np.ndarray:
    """Values below 1e-20 become zero: they change nothing, and their denormal products are very slow."""
    exponents = -gamma * distances
    return np.exp(exponents, out=np.zeros_like(exponents), where=exponents > -46)


def _solve_for_noises(kernel: np.ndarray, y: np.ndarray) -> np.ndarray:
    """Column k solves (kernel + GRID[k]^2 I) x = y.

    With kernel = Q T Q' and T tridiagonal, each noise costs only a tridiagonal solve. Stopping at T is
    several times quicker than going on to the eigenvectors.
    """
    if len(y) == 1:
        return y[:, None] / (kernel + np.square(GRID))
    work = 32 * len(y)
    packed, diagonal, beside, scales, _ = lapack.dsytrd(kernel.T, lower=1, lwork=work, overwrite_a=1)
    reflectors = np.asfortranarray(packed[1:, :-1])

    def rotate(transpose: str, columns: np.ndarray) -> np.ndarray:
        return np.vstack(
            [columns[:1], lapack.dormqr("L", transpose, reflectors, scales, columns[1:], work)[0]]
        )

    rotated = rotate("T", y[:, None])
    return rotate(
        "N", np.hstack([lapack.dgtsv(beside, diagonal + noise**2, beside, rotated)[3] for noise in GRID])
    )
