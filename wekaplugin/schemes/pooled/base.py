"""What the Pooled estimators share: their rows, the exact reading of their points, and their revisions."""

import math
import warnings
from abc import abstractmethod
from collections import Counter
from collections.abc import Callable, Sequence
from copy import deepcopy
from dataclasses import replace
from datetime import date
from typing import Any, ClassVar, Self

import numpy as np
import pandas as pd
from scipy import sparse
from sklearn.base import clone, is_regressor
from sklearn.utils.validation import check_is_fitted

from wekaplugin.data.checks.codes import is_code
from wekaplugin.data.checks.copies import Twins
from wekaplugin.data.dataset import Attribute, Dataset
from wekaplugin.data.partitions import Partitions, by_partition, is_partitioned
from wekaplugin.data.schema.frames import as_pandas
from wekaplugin.errors import DataError, DataWarning, OptionError
from wekaplugin.estimator import inputs
from wekaplugin.estimator.base import TrainingRows, resolve_seed
from wekaplugin.estimator.explainable import Explainable
from wekaplugin.explain.adverse import Adverse
from wekaplugin.explain.card import Card, card_of
from wekaplugin.explain.effects import GlobalExplanation
from wekaplugin.explain.lines import BASE, long_table
from wekaplugin.explain.points_text import points_text
from wekaplugin.explain.profile import profile_of
from wekaplugin.explain.sections import Captions
from wekaplugin.gam.card.fitting import can_be_card
from wekaplugin.gam.policy import sample_size
from wekaplugin.gam.problem import Groups, Rows, Settings
from wekaplugin.gam.tabulation import Points
from wekaplugin.gam.text.terms import WithTexts
from wekaplugin.gam.weights import effective, evidence
from wekaplugin.model.links import Link
from wekaplugin.model.model import Model
from wekaplugin.model.parts import Prior, from_state, to_state
from wekaplugin.model.sums import Offset
from wekaplugin.model.support import Profile, Support
from wekaplugin.parallel import count_slots
from wekaplugin.schemes.pooled.columns import as_labels, as_ranks, check_offsets, with_habits, with_offsets
from wekaplugin.schemes.pooled.editing import Revision, edited
from wekaplugin.schemes.pooled.knowledge import Knowledge
from wekaplugin.schemes.pooled.partitioned import Check, Reader, Sample, sampled
from wekaplugin.text.tables import counted

_CLEARLY = 3.5  # standard errors


class Pooled(Explainable):
    """A base, a table of points for each attribute and for a few pairs, and a table from their total."""

    _accepts_sparse = True
    _least_cases = 2
    __metadata_request__fit: ClassVar = {"groups": True}
    _needs_summary = False  # its tables hold their own shares of the rows
    CAPTIONS = Captions(importance="Mean size of its points")
    _knowledge = Knowledge()
    _is_card = False
    _attributes_described = 100
    _revisions: tuple[Revision, ...] = ()
    family = "auto"

    time_limit: float | None
    max_features: int | None
    max_pairs: int
    max_subtotals: int
    max_steps: int | None
    shape: str
    ordered: bool
    random_state: Any
    n_jobs: int | None

    @property
    def terms_(self) -> list[tuple[str, ...]]:
        """The attributes of each term."""
        return self.points_model().terms

    @property
    def base_points_(self) -> float | np.ndarray:
        """The total of a row with no points. With more than two classes, there is one for each."""
        view = self.points_model()
        return float(view.link.base[0]) if view.link.shown == 1 else view.link.base.copy()

    @by_partition
    def points(self, X: Any) -> pd.DataFrame:
        """Rows by terms. With more than two classes the columns have two levels: class and term."""
        view = self.points_model()
        points = view.read(self.aligned(X))
        columns = pd.Index(view.names, name="term")
        if view.link.shown > 1:
            columns = pd.MultiIndex.from_product([view.classes, columns], names=["class", "term"])
        index = X.index if isinstance(X, pd.DataFrame) else None
        return pd.DataFrame(points.swapaxes(1, 2).reshape(len(points), len(columns)), index, columns)

    @property
    def revisions_(self) -> list[dict[str, str]]:
        """Each edit and recalibration, the first first: its action, note, date, and its parent's checksum."""
        check_is_fitted(self)
        return [each._asdict() for each in self._revisions]

    def tables(self) -> pd.DataFrame:
        """Every line of every term, and the base: term, line, value, points and the share of the rows.

        A pair has line_2 and value_2 too, and with more than two classes each line has a class.
        """
        return long_table(self.points_model())

    def with_tables(
        self, frame: pd.DataFrame, X: Any = None, y: Any = None, sample_weight: Any = None, *, note: str = ""
    ) -> Self:
        """A copy with the points of an edited `tables`. Given rows, it refits the base and intervals."""
        other, view = (
            deepcopy(self),
            edited(self.points_model(), frame, self._knowledge, is_card=self._is_card),
        )
        other.model_, other._supports, other._profile = view.model, tuple(view.supports), view.profile  # noqa: SLF001
        other.attributes_ = tuple(view.attributes)
        if X is None:
            return other._revised(self, "edit; the base and the last table are as before", note)  # noqa: SLF001
        other._refit(X, y, sample_weight, keeps_slope=True)  # noqa: SLF001
        return other._revised(self, "edit; the base and the last table were fitted again", note)  # noqa: SLF001

    def recalibrate(self, X: Any, y: Any, sample_weight: Any = None, *, note: str = "") -> Self:
        """A copy for a new site or year: the same points, and a table from the total that fits these rows."""
        other = deepcopy(self)
        other._refit(X, y, sample_weight, keeps_slope=self.points_model().link.is_score)  # noqa: SLF001
        return other._revised(self, "recalibration", note)  # noqa: SLF001

    def relativities(self, X: Any = None) -> pd.DataFrame:
        """Where points multiply: `tables` with each line's factor or hazard ratio, and first the base rate.

        Given rows, it has their factors instead, which multiply to each row's prediction or hazard ratio.
        """
        name, unit = (link := self.points_model().link).multiplier
        if not name:
            raise OptionError("points multiply only under a log link: give an exposure, or ask for a family")
        if X is None:
            return (table := self.tables()).assign(factor=np.exp(unit * table["points"]))
        points = self.points(X)
        points.insert(0, BASE, link.base[0])
        return np.exp(unit * points)

    def reasons(self, X: Any, most: int = 4, codes: Any = None) -> pd.DataFrame:
        """What counted against each row, by the points that it lost from each term's best line.

        `codes` is a file, or a dictionary from terms to wordings or to pairs of a code and a wording.
        """
        view = self.points_model()
        found = Adverse.of(view, most, codes).columns_for(view.read(self.aligned(X))).to_frame()
        return found.set_axis(X.index) if isinstance(X, pd.DataFrame) else found

    @property
    def is_explained_in_points(self) -> bool:  # type: ignore[override]
        return True

    def aligned(self, X: Any) -> Dataset:
        self.check_new_rows(data := super().aligned(X), np.arange(len(data)))
        return data

    def check_new_rows(self, data: Dataset, places: np.ndarray) -> None:
        check_offsets(data, self._knowledge.offsets, places, None)
        for j, is_exposure in self._knowledge.offsets.items():
            if np.isnan(data.column(j)).any():
                message = f"a blank {data.attributes[j].name!r} is taken as {is_exposure:d}"
                warnings.warn(message, DataWarning, stacklevel=2)

    def check_rows(self, data: Dataset, y: np.ndarray, target: Attribute, places: np.ndarray) -> list[str]:
        check_offsets(data, self._knowledge.offsets, places, y)
        return super().check_rows(data, y, target, places)

    def _revised(self, parent: Self, action: str, note: str) -> Self:
        self._revisions += (Revision(action, str(note), date.today().isoformat(), parent.checksum()),)
        return self

    def _history(self) -> list[str]:
        return [each.sentence() for each in self._revisions]

    def _refit(self, X: Any, y: Any, sample_weight: Any, *, keeps_slope: bool) -> None:
        data, cells = inputs.encode_weights(sample_weight, self.aligned(X)), self._target_cells(X, y)
        if len(data) != len(cells):
            raise DataError(f"X has {len(data)} rows, but y has {len(cells)}")
        usable = np.flatnonzero(~np.isnan(cells) & (data.weights > 0))
        self._mention_rows(data.take(usable), cells[usable], self.target_, usable)
        usable = usable[~is_code(self.target_, cells[usable])] if is_regressor(self) else usable
        data, cells, _ = self._exposed((data.take(usable), cells[usable], usable))
        if len(data) < 2:
            raise DataError("this needs at least two rows with a known target and a weight above zero")
        totals = self.model_.bound_to(data).totals(data.values, self.model_.prior.outcomes)
        weights, are_counts, kept = evidence(twins := Twins.of(data, cells), data.weights)
        rows = Rows(totals[kept], np.zeros(totals.shape[1], bool), twins.y[kept], weights, None, are_counts)
        self.model_ = Model(self._recalibrated(rows, keeps_slope), self.model_.terms)
        self._profile = profile_of(self.model_, data, rows.independent)

    @abstractmethod
    def _target_cells(self, X: Any, y: Any) -> np.ndarray: ...

    @abstractmethod
    def _recalibrated(self, rows: Rows, keeps_slope: bool) -> Prior:
        """`rows` have their totals as cells."""

    def _in_memory(self, X: Any, y: Any, sample_weight: Any, groups: Any) -> tuple[Any, Any, Any]:
        """As they are, or of a Dask DataFrame a `Sample`."""
        if not is_partitioned(X):
            return X, y, sample_weight
        self.check_options()
        if y is None and not isinstance(X, Partitions):
            raise DataError("X is a Dask DataFrame, so y must be a Dask Series with its partitions")
        if groups is not None or self.ordered or self.text_features is not None:
            raise OptionError("groups, ordered and text_features need the table in memory, and not on Dask")
        reader, most = (
            Reader(self.categorical_features, not is_regressor(self)),
            sample_size(self.time_limit or math.inf),
        )
        seed, checker = resolve_seed(self.random_state), clone(self)._checker  # noqa: SLF001
        sample, y = sampled(Partitions.of(X, y, sample_weight), reader, most, seed, checker)
        return sample, y, None

    def _checker(self, header: Sequence[Attribute], target: Attribute) -> Check:
        def check(data: Dataset, y: np.ndarray, target: Attribute, places: np.ndarray) -> Dataset:
            self.check_rows(data, y, target, places)
            return self._noted(data)

        self.check_header(header, target)
        return check

    def _training_rows(self, X: Any, y: np.ndarray, sample_weight: Any) -> TrainingRows:
        if not isinstance(X, Sample):
            return super()._training_rows(X, y, sample_weight)
        super()._training_rows(X.take(np.arange(1)), y[:1], None)  # it forgets any earlier fit
        self._set_header(X.attributes, named=X.table.keys is None, keys=X.table.keys or ())
        self.ranges_ = X.table.ranges
        return X, y, X.places

    def _noted(self, data: Dataset) -> Dataset:
        special = Knowledge.of(self.get_params(), data.attributes).special
        return replace(data, attributes=with_habits(data, special))

    def _exposed(self, rows: TrainingRows) -> TrainingRows:
        """A row with no exposure says nothing."""
        data, y, places = rows
        exposures = [data.column(j) > 0 for j, is_exposure in self._knowledge.offsets.items() if is_exposure]
        if np.all(exposures):
            return rows
        return data.take(kept := np.flatnonzero(exposures[0])), y[kept], places[kept]

    def check_header(self, attributes: Sequence[Attribute], target: Attribute) -> None:
        self._knowledge = Knowledge.of(self.get_params(), attributes)
        if self.max_steps is not None:
            self._knowledge.check_card(self.max_steps, self.max_pairs, attributes)

    def _cases(self, data: Dataset, y: np.ndarray) -> np.ndarray:
        are_counts = data.is_weighted and evidence(Twins.of(data, y), data.weights)[1]
        return np.maximum(data.weights, 1) if are_counts else np.ones(len(data))

    def _problem(
        self,
        data: Dataset,
        target: Attribute,
        y: np.ndarray,
        groups: np.ndarray | None,
        *,
        are_classes: bool = False,
    ) -> WithTexts:
        """`groups` are as from `group_codes`, for the rows of `data`."""
        twins, whole = Twins.of(data, y), None
        if isinstance(data, Sample):
            weights, are_counts, kept = effective(data.weights), False, np.arange(len(data))
            whole = data.table.whole(
                target, [j for j, is_exposure in self._knowledge.offsets.items() if is_exposure]
            )
            whole = whole if whole.rows > len(data.places) else None
        else:
            weights, are_counts, kept = evidence(twins, data.weights)
        if len(kept) < len(data):
            data, y, groups = data.take(kept), y[kept], None if groups is None else groups[kept]
        cells = sparse.csc_array(data.values) if data.is_sparse else data.values
        rows = Rows(cells, twins.is_nominal, y, weights, are_counts=are_counts, whole=whole)
        found = None if groups is None else Groups.named(groups)
        if found is None and self.ordered:
            found = Groups.in_order(map(rows.column, range(len(data.attributes))), len(rows))
        if found is not None and 1 < found.count < len(rows):
            rows = replace(rows, groups=found)
        seconds, seed = self.time_limit or math.inf, resolve_seed(self.random_state)
        rows, self._offset_level = with_offsets(rows, self._knowledge.offsets)
        rows, asked = as_ranks(rows, self._knowledge, data.attributes, is_card=self.max_steps is not None)
        pairs, subtotals = (self.max_pairs, self.max_subtotals) if self.shape == "auto" else (0, 0)
        dates = frozenset(j for j, attribute in enumerate(data.attributes) if attribute.kind == "date")
        slots, choices = count_slots(self.n_jobs), (self.family, self.shape, subtotals)
        settings = Settings(pairs, self.max_features, asked, seconds, seed, slots, *choices, dates)
        return WithTexts.of(data, rows, settings, is_class=are_classes)

    def _adopt(
        self, points: Points, link: Link, problem: WithTexts, data: Dataset, factor: float = 1
    ) -> None:
        """`link` is for offsets as the fit saw them. In the model they are `factor` times as large."""
        points, texts = problem.in_words(points)
        points = as_labels(points, self.attributes_)
        offsets = [Offset((j,), is_exposure, factor) for j, is_exposure in self._knowledge.offsets.items()]
        if offsets:
            link = replace(link, base=link.base - factor * self._offset_level * np.eye(len(link.base))[0])  # type: ignore[call-arg]
        self.model_, self._supports = Model(link, (*points.tables, *texts, *offsets)), points.supports
        self._is_card, self._revisions = self.max_steps is not None, ()
        self._profile = profile_of(self.model_, data, problem.rows.independent)
        for j in sorted(self._knowledge.forced - set(self.model_.used)):
            is_text = self.attributes_[j].kind == "string"
            cause = "its words tell nothing" if is_text else "it, or the target, never varies"
            cause += ", or its labels never repeat" * self.attributes_[j].is_nominal
            message = f"{self.attributes_[j].name!r} cannot be kept in the model: {cause}"
            warnings.warn(message, DataWarning, stacklevel=3)

    def _mention_constraints(
        self, data: Dataset, y: np.ndarray, predict: Callable[[], np.ndarray], subject: str, advice: str = ""
    ) -> None:
        """A score test: the errors still follow the attribute, in the direction that is forbidden."""
        errors = y - predict() if self._knowledge.signs else 0
        for j, sign in self._knowledge.signs.items():
            ranks = pd.Series(data.column(j)).rank(pct=True)
            scores = data.weights * errors * (ranks - ranks.mean()).fillna(0).to_numpy()
            cases = self._cases(data, y)
            if -sign * scores.sum() > _CLEARLY * np.linalg.norm(scores / np.sqrt(cases)):
                asked, found = ("rise", "falls") if sign > 0 else ("fall", "rises")
                cause = f"{subject} may only {asked} with {self.attributes_[j].name!r}"
                warnings.warn(
                    f"{cause}, but in the data it clearly {found}{advice}", DataWarning, stacklevel=3
                )

    def _title(self, name: str, subject: str) -> str:
        kinds = Counter(term.kind for term in self.model_.terms if len(term.columns) > 1)
        size = f"{len(self.model_.used):,} of {len(self.attributes_):,} attributes"
        size += "".join(f" and {counted(n, kind.replace('table', 'pair'))}" for kind, n in kinds.items())
        title = f"{name}: points for {self.target_.name}, with {size}"
        return "\n".join([title, *self._knowledge.sentences(self.attributes_, subject), *self._history()])

    def score_card(self) -> Card | None:
        return card_of(self.points_model()) if self._is_card else None

    def _effects_text(self, most: int) -> str:
        if card := self.score_card():
            return card.text()
        return points_text(self.points_model(), most, self._words())

    def _effects(self) -> GlobalExplanation:
        return self.points_model().explanation()

    def _saved_options(self) -> dict[str, Any]:
        offsets = self._knowledge.offsets.items()
        names = {
            "exposure" if is_exposure else "offset": self.attributes_[j].name for j, is_exposure in offsets
        }
        return super()._saved_options() | self._knowledge.arguments(self.attributes_) | names

    def _state(self) -> dict[str, Any]:
        own = {"supports": to_state(self._supports), "profile": to_state(self._profile)}
        return own | {"is_card": self._is_card, "revisions": self.revisions_}

    def _load(self, state: dict[str, Any]) -> None:
        super()._load(state)
        self._knowledge = Knowledge.of(self.get_params() | {"max_features": None}, self.attributes_)
        self._supports, self._is_card = (
            from_state(state["supports"], tuple[Support, ...]),
            state.get("is_card", False),
        )
        self._profile = from_state(state.get("profile", {"kind": Profile.kind}), Profile)
        self._revisions = tuple(
            Revision(**{k: str(v) for k, v in each.items()}) for each in state.get("revisions", ())
        )
        if not all(table.suits(self.attributes_) for table in self._profile.attributes):
            raise ValueError("its shares of rows do not fit its header")
        tables = self.model_.terms[
            : len(self.model_.terms) - len(self.model_.texts) - len(self.model_.offsets)
        ]
        if not all(each.fits(term) for each, term in zip(self._supports, tables, strict=True)):  # type: ignore[arg-type]
            raise ValueError("its shares of rows do not fit its tables")
        if self._is_card and not can_be_card(self.model_):
            raise ValueError("its tables are not those of a score card")


def group_codes(groups: Any, rows: int, places: np.ndarray) -> np.ndarray | None:
    """Of those at `places`, among so many `rows` that were given."""
    if groups is None:
        return None
    groups = as_pandas(groups)
    if np.shape(groups) != (rows,):
        raise DataError(f"groups has shape {np.shape(groups)}, but there are {rows} rows")
    codes = pd.factorize(pd.Series(groups))[0]
    if (codes < 0).any():
        raise DataError(f"groups is missing for row {codes.argmin() + 1}")
    return np.asarray(codes[places])
