"""A scikit-learn base learner in a saved model: its name and options, and no code."""

from importlib import import_module
from typing import Any

from wekaplugin.errors import OptionError

_LEARNER_KEY = "scikit_learn_class"
_LEARNER_MODULES = {
    "linear_model": (
        "LinearRegression",
        "Ridge",
        "Lasso",
        "ElasticNet",
        "BayesianRidge",
        "LogisticRegression",
    ),
    "naive_bayes": ("GaussianNB", "BernoulliNB"),
    "neighbors": ("KNeighborsRegressor", "KNeighborsClassifier"),
    "tree": ("DecisionTreeRegressor", "DecisionTreeClassifier"),
    "svm": ("SVR", "SVC"),
    "kernel_ridge": ("KernelRidge",),
    "discriminant_analysis": ("LinearDiscriminantAnalysis",),
}
LEARNERS = {name: f"sklearn.{module}" for module, names in _LEARNER_MODULES.items() for name in names}
"""The base learners that a file may name. They are refitted on the surrogate rows when it is loaded."""


def learner_state(learner: Any) -> dict[str, Any]:
    name = type(learner).__name__
    if name not in LEARNERS or type(learner) is not _learner_class(name):
        raise OptionError(
            f"a model that holds a {name} cannot be saved without code; "
            f"the base learners that can are {', '.join(LEARNERS)}, with plain options"
        )
    # Defaults are left out: a later scikit-learn may have dropped the parameter.
    defaults, given = type(learner)().get_params(deep=False), learner.get_params(deep=False)
    changed = {key: item for key, item in given.items() if repr(item) != repr(defaults[key])}
    return {_LEARNER_KEY: name, "parameters": changed}


def restored_learner(state: dict[str, Any]) -> Any:
    if state[_LEARNER_KEY] not in LEARNERS:
        raise ValueError(f"{state[_LEARNER_KEY]!r} is not an allowed base learner")
    return _learner_class(state[_LEARNER_KEY])(**state["parameters"])


def _learner_class(name: str) -> Any:
    return getattr(import_module(LEARNERS[name]), name)
