"""Arithmetic that must not depend on the units of a column."""

import math

import numpy as np


def power_of_two_near(values: np.ndarray) -> float:
    """Dividing by this is exact, and keeps the squares of tiny or huge values within a float's range."""
    return math.ldexp(0.5, math.frexp(np.abs(values).max(initial=0))[1])
