"""One entry for each scheme. The commands, their help, saved models and the WEKA classes all read it.

It imports options only, so that ``-h`` is instant. Code is named as "module:name", and loads on first use.
"""

import math
import re
from collections.abc import Mapping
from dataclasses import dataclass, field, replace
from pkgutil import resolve_name
from typing import Any, Literal

from wekaplugin.errors import OptionError
from wekaplugin.options.decisions import DECISION_OPTIONS
from wekaplugin.options.option import Option
from wekaplugin.schemes.cso.options import CSO_OPTIONS, SEARCH_OPTIONS
from wekaplugin.schemes.nbr.options import NBR_OPTIONS
from wekaplugin.schemes.pooled.options import CLASSIFIER_OPTIONS, REGRESSOR_OPTIONS, SAVED, SURVIVAL_OPTIONS
from wekaplugin.schemes.snb.options import SNB_OPTIONS, WEKA_SELECTORS

Target = Literal["numeric", "nominal", "survival"]
TARGETS: tuple[Target, ...] = ("numeric", "nominal", "survival")
Code = str | type
"""A class, or its place, such as "wekaplugin.schemes.nbr.estimator:NBRegressor"."""


@dataclass(frozen=True)
class Scheme:
    name: str
    estimators: Mapping[Target, Code]
    options: tuple[Option, ...] = ()
    fixed: Mapping[str, Any] = field(default_factory=dict)
    """Arguments that make a variant of another scheme's estimator."""
    selector: Code | None = None
    revision: int = 1
    """Raise it when the same data, options and seed give other results: experiments then make new runs."""

    default_for: tuple[Target, ...] = ()
    """The targets for which it runs without being named."""
    precedence: int = 0
    """Of the schemes in a run, the highest is featured: shown, saved, and tested against the others."""
    is_reference: bool = False
    """An experiment's ratios and wins are over the first such scheme."""
    cost: float = 1
    """A rough time for one fit, in units of the quickest. It orders the work and paces progress bars."""
    is_compiled: bool = False
    """If so, even a small fit seldom needs the interpreter, and leaves it to the fits in other slots."""
    paper_runs: int = 1
    paper_settings: Mapping[str, Any] = field(default_factory=dict)
    """By flag, what ``-paper`` puts in place of the defaults."""
    fold_settings: Mapping[str, Any] = field(default_factory=dict)
    """Arguments that change no prediction, and save time in a fold whose model is not kept."""
    uses_every_attribute: bool = False

    weka_class: str | None = None
    weka_options: tuple[Option, ...] = ()
    """Those of its WEKA class alone."""
    options_around_weka: tuple[Option, ...] = ()
    """If its WEKA class can train a WEKA learner, named by -W: the options that then apply."""
    weka_selectors: Mapping[str, tuple[Option, ...]] = field(default_factory=dict)
    """Its further WEKA classes, and their options."""
    weka_jobs: str | None = None
    """The module whose functions answer what its WEKA classes ask beyond fitting and predicting."""

    @property
    def class_names(self) -> list[str]:
        return list(map(_class_name, self.estimators.values()))

    def estimator(self, target: Target) -> Any:
        """The class for this kind of target."""
        return _loaded(self.estimators[target])


@dataclass(frozen=True)
class Baseline:
    """One of WEKA's own schemes, under a short name. It runs by default."""

    name: str
    target: Target
    weka_class: str
    is_tuned: bool = False
    """By the paper's search over the kernel's gamma and the noise."""
    is_reference: bool = False
    most_coefficients: float = math.inf
    most_work: float = math.inf
    """Rows times coefficients. Beyond either limit it would take too long, and runs only if it is named."""


BASELINES = (
    Baseline("GPR", "numeric", "weka.classifiers.functions.GaussianProcesses", is_tuned=True),
    # Its elimination of attributes takes time to the fourth power of their number.
    Baseline("LR", "numeric", "weka.classifiers.functions.LinearRegression", most_coefficients=400),
    Baseline("WekaNB", "nominal", "weka.classifiers.bayes.NaiveBayes", is_reference=True),
    # Within these limits a fit takes a few seconds; with 1,200 coefficients, a minute on 300 rows.
    Baseline(
        "Logistic", "nominal", "weka.classifiers.functions.Logistic", most_coefficients=150, most_work=1e6
    ),
)

_SNB = Scheme(
    "SNB",
    {"nominal": "wekaplugin.schemes.snb.classifier:SNBClassifier"},
    SNB_OPTIONS,
    selector="wekaplugin.schemes.snb.selector:SNBSelector",
    revision=3,
    default_for=("nominal",),
    precedence=6,
    weka_class="weka.classifiers.bayes.SNB",
    weka_selectors=WEKA_SELECTORS,
    weka_jobs="wekaplugin.schemes.snb.weka",
)


def _snb_variant(name: str, **particulars: Any) -> Scheme:
    variant = Scheme(name, _SNB.estimators, SNB_OPTIONS, {"method": name.lower()}, default_for=("nominal",))
    return replace(variant, revision=_SNB.revision, **particulars)


_POOLED_NBR = Scheme(
    "PooledNBR",
    {"numeric": "wekaplugin.schemes.pooled.regressor:PooledNBRegressor"},
    REGRESSOR_OPTIONS,
    revision=3,
    default_for=("numeric",),
    precedence=7,
    cost=40,
    weka_class="weka.classifiers.bayes.PooledNBR",
    weka_options=(SAVED,),
)
_POOLED_SURVIVAL = Scheme(
    "PooledSurvival",
    {"survival": "wekaplugin.schemes.pooled.survival:PooledSurvival"},
    SURVIVAL_OPTIONS,
    default_for=("survival",),
    precedence=7,
    cost=10,
    fold_settings={"horizons": None},  # a fold's follow-up may end before one
)


def _plain(name: str, parent: Scheme, shape: str, **particulars: Any) -> Scheme:
    """A field's usual baseline. It is told only what the target and the columns are."""
    kept = ("family", "exposure", "offset", "special_values", "event", "horizons", "positive")
    fixed = {o.name: o.default for o in parent.options if o.name not in (*kept, "random_state", "n_jobs")}
    own: dict[str, Any] = {"fixed": fixed | {"shape": shape}, "fold_settings": parent.fold_settings}
    return Scheme(name, parent.estimators, parent.options, precedence=shape == "linear", **own, **particulars)


SCHEMES: list[Scheme] = [
    Scheme(
        "NBR",
        {"numeric": "wekaplugin.schemes.nbr.estimator:NBRegressor"},
        NBR_OPTIONS,
        revision=3,
        default_for=("numeric",),
        precedence=3,
        is_reference=True,
        paper_settings={"-exact-rows": 3000, "-robust": False},
        fold_settings={"calibrate": False},
        weka_class="weka.classifiers.bayes.NBR",
    ),
    Scheme(
        "CSONBR",
        {
            "numeric": "wekaplugin.schemes.cso.estimators:CSONBRegressor",
            "nominal": "wekaplugin.schemes.cso.estimators:CSONBClassifier",
        },
        (*CSO_OPTIONS, *DECISION_OPTIONS),
        revision=3,
        default_for=("numeric",),
        precedence=8,
        cost=100,
        is_compiled=True,
        paper_runs=10,
        paper_settings={"-n": 10, "-batch-rows": 0, "-robust": False},
        fold_settings={"calibrate": False},
        uses_every_attribute=True,
        weka_class="weka.classifiers.meta.CSONBR",
        options_around_weka=SEARCH_OPTIONS,
        weka_jobs="wekaplugin.schemes.cso.weka",
    ),
    _plain("Rate", _POOLED_NBR, "constant"),
    _plain("GLM", _POOLED_NBR, "linear"),
    _POOLED_NBR,
    Scheme(
        "PooledNB",
        {"nominal": "wekaplugin.schemes.pooled.classifier:PooledNBClassifier"},
        CLASSIFIER_OPTIONS,
        revision=2,
        default_for=("nominal",),
        precedence=5,
        cost=10,
        weka_class="weka.classifiers.bayes.PooledNB",
        weka_options=(SAVED,),
    ),
    _snb_variant("1NB", precedence=1),
    _snb_variant("NB", precedence=2, is_reference=True),
    _snb_variant("MNB", precedence=4),
    _SNB,
    _plain("KM", _POOLED_SURVIVAL, "constant", default_for=("survival",)),
    _plain("Cox", _POOLED_SURVIVAL, "linear", default_for=("survival",)),
    _POOLED_SURVIVAL,
]
"""In the order of the tables."""


def named(name: str) -> Scheme:
    for scheme in SCHEMES:
        if scheme.name == name:
            return scheme
    raise OptionError(f"unknown scheme {name!r}; ours are {', '.join(scheme.name for scheme in SCHEMES)}")


def names_for(target: Target, *, by_default: bool = False) -> list[str]:
    """The baselines and schemes that suit a target."""
    ours = (s.name for s in SCHEMES if target in (s.default_for if by_default else s.estimators))
    return [*(baseline.name for baseline in BASELINES if baseline.target == target), *ours]


def references() -> list[str]:
    everything: list[Baseline | Scheme] = [*BASELINES, *SCHEMES]
    return [each.name for each in everything if each.is_reference]


def classes() -> dict[str, Code]:
    """Every estimator and selector, by the name of its class."""
    found = (code for scheme in SCHEMES for code in (*scheme.estimators.values(), scheme.selector) if code)
    return {_class_name(code): code for code in found}


def class_named(name: str) -> Any:
    """None if no scheme has such a class."""
    return _loaded(code) if (code := classes().get(name)) else None


def scheme_of(estimator: Any) -> Scheme:
    """The scheme that a fitted estimator is listed under. A variant goes by its parent's name."""
    name = type(estimator).__name__
    return next(s for s in SCHEMES if not s.fixed and name in s.class_names)


def weka_classes() -> dict[str, tuple[Option, ...]]:
    """Each of our WEKA classes, and its options."""
    classifiers = {s.weka_class: (*s.options, *s.weka_options) for s in SCHEMES if s.weka_class}
    return classifiers | {name: each for scheme in SCHEMES for name, each in scheme.weka_selectors.items()}


def revisions_in(weka_command: str) -> int:
    """How often the schemes of ours that it names have been revised: it may be Bagging around NBR."""
    words = set(re.findall(r"\w+", weka_command))
    classes = ((s, name) for s in SCHEMES for name in (s.weka_class, *s.weka_selectors) if name)
    return sum(scheme.revision - 1 for scheme, name in classes if name.rpartition(".")[2] in words)


def _loaded(code: Code) -> Any:
    return resolve_name(code) if isinstance(code, str) else code


def _class_name(code: Code) -> str:
    return code.partition(":")[2] if isinstance(code, str) else code.__name__
