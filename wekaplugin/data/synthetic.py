"""Generated data sets."""

import numpy as np

from wekaplugin.data.dataset import Attribute, Dataset


def peak(rows: int = 200, dimensions: int = 2, seed: int = 1) -> Dataset:
    """The peak problem of R's mlbench: z = 25 exp(-r^2 / 2), in a uniform direction, r uniform on [0, 3]."""
    random = np.random.default_rng(seed)
    directions = random.standard_normal((rows, dimensions))
    radii = random.uniform(0, 3, (rows, 1))
    points = radii * directions / np.linalg.norm(directions, axis=1, keepdims=True)
    names = [*(f"x{j + 1}" for j in range(dimensions)), "z"]
    values = np.hstack([points, 25 * np.exp(-(radii**2) / 2)])
    return Dataset(tuple(map(Attribute, names)), values, np.ones(rows), "peak")
