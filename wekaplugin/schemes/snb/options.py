"""Options of Selective Naive Bayes and of the parsimonious selection."""

from wekaplugin.options.common import MAX_FEATURES, SEED, SLOTS
from wekaplugin.options.data import TEXT
from wekaplugin.options.decisions import DECISION_OPTIONS
from wekaplugin.options.option import Option

METHOD = Option(
    "-method", "method", str, "fractional",
    "How attributes are weighted: optimised directly; averaged over subsets, as in the paper (snb); or 1 "
    "for the MAP subset (mnb), for all informative attributes (nb), or for the best one (1nb).",
    choices=("fractional", "snb", "mnb", "nb", "1nb"),
)  # fmt: skip
PRIOR = Option(
    "-prior", "prior", str, "guarded",
    "The prior on intervals and groups: the published one (classic), that one less the attributes that "
    "chance explains (guarded), or that of Khiops 11 (refined).",
    choices=("guarded", "classic", "refined"),
)  # fmt: skip
FILL = Option(
    "-fill", "fill", bool, False, "If the MAP subsets hold fewer attributes than -N, add the next best."
)
FREE_SIZE = Option(
    "-free-size", "free_size", int, 30, "Without -N, keep this many attributes of the MAP subsets for free.",
    low=1, high=10**9,
)  # fmt: skip
PENALTY_SCALE = Option(
    "-penalty-scale", "penalty_scale", float, 1000.0,
    "Without -N, a surplus of s attributes costs (s / this)^2 in AUC.", low=1,
)  # fmt: skip
MEASURE = Option(
    "-measure", "measure", str, "weight",
    "An attribute's merit: its Weight in the model, or its Level, which it earns on its own.",
    choices=("weight", "level"),
)  # fmt: skip

_FITTING_OPTIONS = (METHOD, PRIOR, MAX_FEATURES, SEED, SLOTS)
SNB_OPTIONS = (*_FITTING_OPTIONS, *DECISION_OPTIONS, TEXT)
SELECTOR_OPTIONS = (METHOD, PRIOR, MAX_FEATURES, FILL, FREE_SIZE, PENALTY_SCALE, SEED, SLOTS)
WEKA_SELECTORS = {
    "weka.attributeSelection.SNBAttributeEval": (MEASURE, *_FITTING_OPTIONS),
    "weka.attributeSelection.SNBSubsetEval": (PRIOR, SLOTS),
    # The evaluator that it searches with has the prior.
    "weka.attributeSelection.SNBSearch": tuple(option for option in SELECTOR_OPTIONS if option != PRIOR),
}
