"""Totals that only rise, or only fall, with an attribute, whatever the others are."""

from collections.abc import Mapping
from functools import reduce

import numpy as np
from scipy.linalg import khatri_rao
from scipy.optimize import nnls

from wekaplugin.gam.fit.solver import Fit
from wekaplugin.gam.terms.basis import Basis

_MOST_ROUNDS = 25
_SLACK = 1e-4


def constrain(fit: Fit, signs: Mapping[int, int]) -> None:
    """Move to the likeliest coefficients that obey. Constraints are added as they are found broken."""
    free, rules = fit.coefficients[fit.dense], np.zeros((0, len(fit.dense)))
    bases = [each for each in fit.design.bases if each.column in signs]
    for _ in range(_MOST_ROUNDS):
        broken = [rule for each in bases for rule in _broken_rules(fit, each, signs[each.column])]
        if not broken:
            return
        rules = np.vstack([rules, broken])
        # Lawson and Hanson's least distance: the shortest z with rules @ (free + root' z) >= 0.
        system = np.vstack([fit.root @ rules.T, -rules @ free])
        system /= np.linalg.norm(system, axis=0)
        goal = np.eye(1, len(system), len(system) - 1)[0]
        forces = nnls(system, goal, maxiter=50 * len(rules))[0]
        missed = system @ forces - goal
        fit.move_to(np.r_[free - fit.root.T @ missed[:-1] / missed[-1], fit.coefficients[fit.labels]])
        rules = rules[forces > 0]


def _broken_rules(fit: Fit, each: Basis, sign: int) -> np.ndarray:
    """For each step along the attribute: its rise where its partners make that least, as a linear form."""
    design, coefficients = fit.design, fit.coefficients
    lines = np.flatnonzero(each.mass[: each.axis.known] > 0)
    forms = np.zeros((max(len(lines) - 1, 0), design.width))
    forms[:, design.spans[each]] = sign * np.diff(each.shapes[lines], axis=0)
    for term in (term for term in design.interactions if each in term.bases):
        span, others = design.spans[term], list(term.factors)
        rises = sign * np.diff(others.pop(term.bases.index(each))[lines], axis=0) * term.scales
        partners = reduce(khatri_rao, others)
        forms[:, span] = rises * partners[((rises * coefficients[span]) @ partners.T).argmin(axis=1)]
    slack = _SLACK * np.sqrt(fit.response.total_variance)
    return np.asarray(forms[forms @ coefficients < -slack][:, fit.dense])
