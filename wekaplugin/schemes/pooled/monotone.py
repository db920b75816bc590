"""Totals that only rise, or only fall, with an attribute, whatever the others are."""

from collections.abc import Iterator, Mapping

import numpy as np
from scipy.optimize import nnls

from wekaplugin.schemes.pooled.design import Pair
from wekaplugin.schemes.pooled.fitting import Fit
from wekaplugin.schemes.pooled.inputs import Input

_MOST_ROUNDS = 25
_SLACK = 1e-4


def constrain(fit: Fit, signs: Mapping[int, int]) -> None:
    """Move to the likeliest coefficients that obey. Constraints are added as they are found broken."""
    free, rules = fit.coefficients[fit.awake], np.zeros((0, len(fit.awake)))
    inputs = [each for each in fit.design.inputs if each.column in signs]
    for _ in range(_MOST_ROUNDS):
        broken = [rule for each in inputs for rule in _broken_rules(fit, each, signs[each.column])]
        if not broken:
            return
        rules = np.vstack([rules, broken])
        # Lawson and Hanson's least distance: the shortest z with rules @ (free + root' z) >= 0.
        system = np.vstack([fit.root @ rules.T, -rules @ free])
        system /= np.linalg.norm(system, axis=0)
        goal = np.eye(1, len(system), len(system) - 1)[0]
        forces = nnls(system, goal, maxiter=50 * len(rules))[0]
        missed = system @ forces - goal
        fit.move_to(free - fit.root.T @ missed[:-1] / missed[-1])
        rules = rules[forces > 0]


def _broken_rules(fit: Fit, each: Input, sign: int) -> Iterator[np.ndarray]:
    """For each step along the attribute: its rise where its partners make that least, as a linear form."""
    design, coefficients = fit.design, fit.coefficients
    lines = np.flatnonzero(each.mass[:-1] > 0)
    forms = np.zeros((max(len(lines) - 1, 0), design.width))
    forms[:, design.spans[each]] = sign * np.diff(each.shapes[lines], axis=0)
    for pair in (pair for pair in design.pairs if each in pair.inputs):
        steps, partner = _factors(pair, each, lines)
        span = design.spans[pair]
        worst = ((sign * steps * coefficients[span]) @ partner.T).argmin(axis=1)
        forms[:, span] = sign * steps * partner[worst]
    return iter(forms[forms @ coefficients < -_SLACK][:, fit.awake])


def _factors(pair: Pair, each: Input, lines: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    side = pair.inputs.index(each)
    steps = np.diff(each.factors[lines][:, pair.picks[side]], axis=0) * pair.scales
    return steps, pair.inputs[1 - side].factors[:, pair.picks[1 - side]]
