"""What all our estimators share: checked options, a training header, and a saved form."""

import json
import warnings
from abc import ABC, abstractmethod
from collections.abc import Mapping, Sequence
from dataclasses import asdict, replace
from numbers import Integral
from pkgutil import resolve_name
from typing import Any, ClassVar, Self

import numpy as np
from sklearn.base import BaseEstimator, is_classifier
from sklearn.utils import Tags, check_random_state, estimator_html_repr
from sklearn.utils.validation import check_is_fitted

from wekaplugin.data.checks.personal import without_personal_labels
from wekaplugin.data.dataset import DAY, LABELLED, Attribute, Dataset, Habits
from wekaplugin.data.rounding import outwards
from wekaplugin.data.schema.alignment import align, without_codes
from wekaplugin.data.schema.matching import respelled
from wekaplugin.errors import DataError, OptionError, RowWarning
from wekaplugin.estimator import inputs
from wekaplugin.estimator.checksums import digest, dump
from wekaplugin.estimator.names import column_keys, column_names, find_trained
from wekaplugin.explain.card import Card
from wekaplugin.explain.points import PointsModel
from wekaplugin.explain.sections import Captions, Context
from wekaplugin.explain.text import ATTRIBUTES_SHOWN
from wekaplugin.options.data import TEXT
from wekaplugin.options.option import Option
from wekaplugin.text.plain_json import with_nulls
from wekaplugin.text.tables import TextTable

TrainingRows = tuple[Dataset, np.ndarray, np.ndarray]
"""The inputs, the target's cells, and the rows' positions among those that were given."""


class NoPoints(OptionError, AttributeError):
    """So that ``hasattr`` and a notebook's display pass over the properties that need points."""


class Estimator(BaseEstimator, ABC):
    """X may be an array, a table of pandas, polars or Arrow, or a `Dataset`. Columns are matched by name.

    Fitting sets `attributes_` and `target_`, the training header, and `ranges_`, the least and greatest
    training value of each attribute, rounded outwards. Neither holds a label that would name a person.
    """

    OPTIONS: ClassVar[tuple[Option, ...]] = ()
    CAPTIONS: ClassVar[Captions] = Captions()
    _attributes_described: ClassVar[int] = ATTRIBUTES_SHOWN
    _accepts_sparse: ClassVar[bool] = False
    _least_cases: ClassVar[int] = 0
    """A label with fewer counts as a new one."""
    saving_notice: ClassVar[str] = ""

    robust = True
    categorical_features: Any = "from_dtype"
    text_features: Any = None
    attributes_: tuple[Attribute, ...]
    target_: Attribute
    ranges_: np.ndarray
    _checksums: Mapping[str, str] = {}
    _keys: tuple[str, ...] = ()
    """The names of a training frame's columns, if scikit-learn does not count them as names."""

    def describe(self, most: int | None = None) -> str:
        """The fitted model as text, in the user's names and units, with at most so many effects."""
        if not self.__sklearn_is_fitted__():
            return f"{type(self).__name__}: no model has been fitted yet."
        return self._text(self._attributes_described if most is None else most)

    # What a scheme supplies. Only the first is required.

    @abstractmethod
    def _describe(self) -> str:
        """A title, and after an empty line whatever else there is to say."""

    def check_header(self, attributes: Sequence[Attribute], target: Attribute) -> None:
        """Raises if its arguments do not suit this header. The commands ask before any long work."""

    def check_new_rows(self, data: Dataset, places: np.ndarray) -> None:
        """Raises about rows that are to be predicted."""

    def check_rows(self, data: Dataset, y: np.ndarray, target: Attribute, places: np.ndarray) -> list[str]:
        """Raises, or gives notices, about the training rows at these `places` of a table or file."""
        return []

    def implied_options(self, target: Attribute) -> dict[str, Any]:
        """By flag, the values that its unset options take for this target."""
        return {}

    def _state(self) -> dict[str, Any]:
        """Its own fitted numbers, as JSON values and finite arrays."""
        return {}

    def _restore(self, state: dict[str, Any]) -> None:
        """Undo `_state`, whose arrays come back as lists. The header has been set."""

    def _saved_options(self) -> dict[str, Any]:
        """Its arguments, as JSON values."""
        return self.get_params(deep=False)

    @classmethod
    def _from_options(cls, options: dict[str, Any]) -> Self:
        return cls(**options)

    def facts(self) -> dict[str, float]:
        """Figures of the fit that an evaluation reports."""
        return {}

    def score_card(self) -> Card | None:
        """If the model is a score card."""
        return None

    def points_model(self) -> PointsModel:
        """Its points, as text, plots and exports read them."""
        name = type(self).__name__
        raise NoPoints(
            f"this {name} has no points that add up; a newly fitted PooledNBR, PooledNB or SNB has"
        )

    def tables_about(self, context: Context) -> list[TextTable]:
        """For the text of ``explain``."""
        return []

    def targets(self) -> list[Attribute]:
        return [self.target_]

    # What is the same in every scheme.

    def saved_form(self) -> dict[str, Any]:
        """The body of a model's file, as JSON values and arrays."""
        header = {
            "attributes": list(map(_attribute_state, self.attributes_)),
            "target": _attribute_state(self.target_),
            "ranges": with_nulls(self.ranges_),
            "named": hasattr(self, "feature_names_in_"),
            **({"keys": self._keys} if self._keys else {}),
        }
        options, fitted = self._saved_options(), self._saved()
        return {"class": type(self).__name__, "options": options, "header": header, "fitted": fitted}

    @classmethod
    def from_saved(cls, body: dict[str, Any], checksum: str = "") -> Self:
        """Parts that do not fit together fail now, under the file's name, rather than on the user's rows."""
        return cls._from_options(body["options"])._restored(body["header"], body["fitted"], checksum)  # noqa: SLF001

    def checksum(self) -> str:
        """The "sha256" of the file that it came from or, if it has changed since, of one saved now."""
        now = digest(json.loads(dump(self.saved_form())))
        return self._checksums.get(now, now)

    def _restored(self, header: dict[str, Any], fitted: dict[str, Any], checksum: str) -> Self:
        self.check_options()
        attributes, keys = (
            tuple(map(saved_attribute, header["attributes"])),
            list(map(str, header.get("keys", ()))),
        )
        self._set_header(attributes, named=header["named"], keys=keys)
        self.ranges_ = np.array(header["ranges"], np.float64).reshape(len(attributes), 2)
        self.target_, names = saved_attribute(header["target"]), {attribute.name for attribute in attributes}
        has_stray_keys = len(set(self._keys)) not in (0, len(names)) or len(self._keys) > len(names)
        if len(names) < len(attributes) or has_stray_keys or (abs(self.ranges_) > inputs.LARGEST_VALUE).any():
            raise ValueError("its header is malformed")
        for attribute, ends in zip(attributes, self.ranges_, strict=True):
            if attribute.is_nominal and (ends >= len(attribute.labels)).any():
                raise ValueError(f"its header lacks labels of {attribute.name!r}")
        if hasattr(self, "predict") and self.target_.is_nominal != is_classifier(self):
            raise ValueError("its target is of the wrong kind")
        self._load(fitted)
        json.dumps(self._saved(), default=_check_finite, allow_nan=False)
        self._try_out()
        if checksum:  # a migration changes the body
            self._checksums = {self.checksum(): checksum}
        return self

    def _text(self, most: int) -> str:
        return self._describe()

    def _saved(self) -> dict[str, Any]:
        """`_state`, and whatever a base class adds to that of all its schemes."""
        return self._state()

    def _load(self, state: dict[str, Any]) -> None:
        self._restore(state)

    def _store_arguments(self, arguments: dict[str, Any]) -> None:
        """A constructor passes its ``locals()``."""
        for name in arguments.keys() - {"self"}:
            setattr(self, name, arguments[name])

    def _try_out(self) -> None:
        """Apply a restored model to one row of zeros; raises if its parts do not fit together."""
        row = Dataset(self.attributes_, np.zeros((1, len(self.attributes_))), np.ones(1))
        row.values[:, row.text_columns] = np.nan
        with np.errstate(all="ignore"):
            for method in ("predict", "predict_proba", "transform"):
                result = getattr(self, method)(row) if hasattr(self, method) else None
                if isinstance(result, np.ndarray) and result.dtype.kind == "f" and np.isnan(result).any():
                    raise ValueError("it predicts no number")

    def _html_repr(self) -> str:  # type: ignore[override]
        """What scikit-learn shows in a notebook. Pages lie above this layer, so theirs is named as text."""
        if not self.__sklearn_is_fitted__():
            return str(estimator_html_repr(self))
        return str(resolve_name("wekaplugin.report.notebook:notebook_html")(self))

    def __sklearn_is_fitted__(self) -> bool:
        return hasattr(self, "target_")

    def __sklearn_tags__(self) -> Tags:
        tags = super().__sklearn_tags__()
        tags.input_tags.allow_nan = True
        tags.input_tags.sparse = self._accepts_sparse
        tags.target_tags.required = True
        return tags

    def _start_fit(self, X: Any, y: np.ndarray, sample_weight: Any = None) -> tuple[Dataset, np.ndarray]:
        """Check the options, note the header, and return the rows that have a target and a weight.

        `y` holds the target's cells. The fit ends by setting `target_`, which marks the model as fitted.
        """
        return self._training_rows(X, y, sample_weight)[:2]

    def _training_rows(self, X: Any, y: np.ndarray, sample_weight: Any) -> TrainingRows:
        """As `_start_fit`, with the positions of those rows in X."""
        self.check_options()
        self.__dict__.pop("target_", None)
        table = inputs.as_table(X, accept_sparse=self._accepts_sparse)
        own_names = column_names(table)
        names = [f"x{j}" for j in range(table.shape[1])] if own_names is None else own_names
        nominal = inputs.nominal_columns(self.categorical_features, table, names)
        texts = inputs.text_columns(self.text_features, table, names) if TEXT in self.OPTIONS else set()
        data = inputs.encode(table, names, nominal, texts=texts)
        if not isinstance(table, Dataset):  # the commands have a notice of their own
            inputs.warn_of_sentences(data)
        elif data.text_columns and TEXT not in self.OPTIONS:
            name = names[data.text_columns[0]]
            raise DataError(f"{name!r} is text, which only the Pooled estimators and SNBClassifier take")
        if len(data) != len(y):
            raise DataError(f"X has {len(data)} rows, but y has {len(y)}")
        data = inputs.encode_weights(sample_weight, data)
        usable = ~np.isnan(y) & (data.weights > 0)
        if not usable.any():
            raise DataError("there is no row with a known target and a weight above zero", data.source)
        if not usable.all():
            data, y = data.take(np.flatnonzero(usable)), y[usable]
        if self.robust:
            data = without_personal_labels(data, y, self._cases(data, y), self._least_cases)
        data = self._noted(data)
        self._set_header(data.attributes, named=own_names is not None, keys=column_keys(table))
        self.ranges_ = ranges_of(data)
        return data, y, np.flatnonzero(usable)

    def _noted(self, data: Dataset) -> Dataset:
        """With whatever the scheme adds to the attributes' habits."""
        return data

    def _cases(self, data: Dataset, y: np.ndarray) -> np.ndarray:
        """How many each row stands for."""
        return np.ones(len(data)) if (data.weights % 1).any() else data.weights

    def _without_codes(self, target: Attribute, rows: TrainingRows) -> TrainingRows:
        return rows

    def _mention_rows(self, data: Dataset, y: np.ndarray, target: Attribute, places: np.ndarray) -> None:
        for notice in self.check_rows(data, y, target, places):
            warnings.warn(notice, RowWarning, stacklevel=3)

    def check_options(self) -> None:
        for option in self.OPTIONS:
            value = getattr(self, option.name)
            if not (option.name == "random_state" and isinstance(value, np.random.RandomState)):
                option.check(value)

    def _set_header(
        self, attributes: tuple[Attribute, ...], *, named: bool, keys: Sequence[str] = ()
    ) -> None:
        self._keys = () if named else tuple(keys)
        # The texts of a string attribute are rows, not header: no model keeps them.
        self.attributes_ = tuple(replace(a, labels=()) if a.kind == "string" else a for a in attributes)
        self.n_features_in_ = len(attributes)
        self.__dict__.pop("feature_names_in_", None)
        if named:
            self.feature_names_in_ = np.array([attribute.name for attribute in attributes], dtype=object)

    def aligned(self, X: Any) -> Dataset:
        """New rows under the training header."""
        check_is_fitted(self)
        table = inputs.as_table(X, accept_sparse=self._accepts_sparse)
        names = [attribute.name for attribute in self.attributes_]
        if not isinstance(table, Dataset) and (found := self._positions(table)) is not None:
            table = table.iloc[:, found]  # other columns, such as the target, may hold anything
        nominal = {attribute.name for attribute in self.attributes_ if attribute.kind in LABELLED}
        data = inputs.encode(table, names, nominal, self.attributes_)
        return align(respelled(data, self.attributes_), self.attributes_)

    def _positions(self, table: Any) -> list[int] | None:
        """Where the attributes stand in an array or frame. None if they are its columns, in their order."""
        is_named = hasattr(self, "feature_names_in_")
        found = find_trained(table, self.feature_names_in_.tolist() if is_named else self._keys, is_named)
        if found is None and table.shape[1] != self.n_features_in_:
            raise DataError(
                f"X has {table.shape[1]} features, but {type(self).__name__} "
                f"is expecting {self.n_features_in_} features as input"
            )
        return found


def _attribute_state(attribute: Attribute) -> dict[str, Any]:
    state = asdict(attribute)
    return state if attribute.habits != Habits() else {key: state[key] for key in state if key != "habits"}


def saved_attribute(saved: dict[str, Any]) -> Attribute:
    habits = Habits(**saved.get("habits", {}))
    habits = replace(
        habits, missing=tuple(map(str, habits.missing)), special=tuple(map(float, habits.special))
    )
    fields: dict[str, Any] = saved | {"labels": tuple(saved["labels"]), "habits": habits}
    attribute = Attribute(**fields)
    is_text = all(isinstance(text, str) for text in (attribute.name, *attribute.labels))
    is_text = is_text and isinstance(attribute.date_format, str | None)
    if not is_text or attribute.kind not in ("numeric", "nominal", "string", "date"):
        raise ValueError("its header is malformed")
    return attribute


def _check_finite(numbers: Any) -> None:
    """numpy reads a null as NaN, which no fit leaves in an array that is saved."""
    if isinstance(numbers, np.ndarray) and numbers.dtype.kind == "f" and not np.isfinite(numbers).all():
        raise ValueError("one of its numbers is missing")


def ranges_of(data: Dataset) -> np.ndarray:
    special = {j: a.habits.special for j, a in enumerate(data.attributes) if a.habits.special}
    data = without_codes(data, special)
    if data.is_sparse and data.attributes:
        ends = [end.toarray().ravel() for end in (data.values.nanmin(axis=0), data.values.nanmax(axis=0))]
    else:
        ends = [np.fmin.reduce(data.dense()), np.fmax.reduce(data.dense())]
    exact, kinds = np.column_stack(ends), np.array([attribute.kind for attribute in data.attributes], str)
    found = np.where((kinds == "nominal")[:, None], np.maximum(exact, 0), outwards(exact, kinds == "date"))
    found[[a.kind in LABELLED and (a.kind == "string" or not a.labels) for a in data.attributes]] = np.nan
    for j in np.flatnonzero(kinds == "date").tolist():  # forms ask for a time of day if a range has one
        if (data.column(j) % DAY > 0).any() and found[j, 1] % DAY == 0:
            found[j, 1] += DAY - 1000 if exact[j, 1] > found[j, 1] - 1000 else -1000
    return found


def resolve_seed(random_state: Any) -> int:
    """A seed from 0 to 2^32 - 1. WEKA's negative seeds wrap around."""
    if isinstance(random_state, Integral):
        return int(random_state) % 2**32
    return int(check_random_state(random_state).randint(2**32, dtype=np.int64))
