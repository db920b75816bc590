"""From texts to columns that the fit can take, and from those columns' points back to the words'."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from typing import Self

import numpy as np
from scipy import sparse
from scipy.special import boxcox

from wekaplugin.data.checks.outliers import fenced
from wekaplugin.data.dataset import Dataset
from wekaplugin.data.schema.words import Vocabulary, texts_in
from wekaplugin.gam import policy
from wekaplugin.gam.families import Binomial, Gaussian
from wekaplugin.gam.fit.groups import start_fit
from wekaplugin.gam.problem import Rows, Settings
from wekaplugin.gam.response import Response
from wekaplugin.gam.search.stepwise import run_all
from wekaplugin.gam.tabulation import Points
from wekaplugin.gam.terms.layout import lay_out
from wekaplugin.gam.text.scores import FOLDS, Corpus, score_words
from wekaplugin.model.axes import Knots
from wekaplugin.model.tables import Table
from wekaplugin.model.words import Words

_VARIANCE_TO_SPARE = 0.002  # as a share, for the sake of fewer words
_DIGITS = 7


@dataclass(frozen=True, eq=False)
class ScoredText:
    """`lines` is rows by the vocabulary's lines, and `scores` is words by the fit's columns in `places`."""

    column: int
    vocabulary: Vocabulary
    lines: sparse.csr_array
    shares: np.ndarray
    scores: np.ndarray
    places: range

    def term(self, tables: Sequence[Table], totals: int) -> Words | None:
        """`tables` are the fit's, each a straight line through one of its columns. `totals` are shown."""
        own = [table for table in tables if table.columns[0] in self.places]
        if not own:
            return None
        points = np.zeros((len(self.shares), own[0].points.shape[-1]))
        for table in own:
            (axis,), first = table.axes, table.points[0]
            points[-1] += table.points[-1]
            points[-2] += first
            if isinstance(axis, Knots):
                (low, high), scores = axis.values, self.scores[:, table.columns[0] - self.places.start]
                slope = (table.points[1] - first) / (high - low)
                points[:-2] += np.outer(scores, slope)
                points[-2] -= low * slope
        kept = _weighty(points[:-2, :totals], self.shares[:-2])
        points[-2] -= self.shares[kept] @ points[kept] / self.shares[-2]  # as the fit's columns were centred
        lines = np.r_[kept, len(points) - 2, len(points) - 1]
        points = _rounded(points[lines])
        size = float(np.abs(self.lines[:, lines] @ points[:, :totals]).mean())
        words = tuple(self.vocabulary.words[at] for at in kept)
        return Words((self.column,), words, points, _rounded(self.shares[lines]), size)


@dataclass(frozen=True, eq=False)
class WithTexts:
    """A problem in which each text is blanked, and its held-out scores follow the attributes as columns."""

    rows: Rows
    settings: Settings
    texts: tuple[ScoredText, ...] = ()

    @classmethod
    def of(cls, data: Dataset, rows: Rows, settings: Settings, *, is_class: bool) -> Self:
        """`rows` are those of `data`."""
        columns = data.text_columns
        if not columns:
            return cls(rows, settings)
        rows = replace(rows, X=_blanked(rows.X, columns))
        texts = {j: texts_in(data, j) for j in columns}
        vocabularies = {j: Vocabulary.of(own, with_phrases=True) for j, own in texts.items()}
        lines = {j: each.lines_of(texts[j]) for j, each in vocabularies.items() if each.words}
        if not lines or not np.ptp(rows.y):
            return cls(rows, settings)
        targets = _indicators(rows.y) if is_class else _standardised(rows.y)[:, None]
        corpus = Corpus(
            sparse.hstack([each[:, :-2] for each in lines.values()], format="csr"),
            np.cumsum([0, *(len(vocabularies[j].words) for j in lines)]),
            np.array([" " in word for j in lines for word in vocabularies[j].words]),
            np.column_stack([each[:, [-1]].toarray() > 0 for each in lines.values()]),
            targets,
            is_class,
            _expected(rows, targets, is_class, settings),
            rows.weights,
            _folds(rows),
        )
        if (found := score_words(corpus, settings)) is None:
            return cls(rows, settings)
        scores, sums = found
        width, totals, scored = rows.X.shape[1], targets.shape[1], []
        for at, (j, span) in enumerate(zip(lines, corpus.spans, strict=True)):
            shares, start = rows.weights @ lines[j] / rows.weights.sum(), width + at * totals
            scored.append(
                ScoredText(j, vocabularies[j], lines[j], shares, scores[span], range(start, start + totals))
            )
        added = np.hstack([*np.where(corpus.blanks.T[..., None], np.nan, sums)])
        X = (
            sparse.hstack([rows.X, added], format="csc")
            if sparse.issparse(rows.X)
            else np.hstack([rows.X, added])
        )
        rows = replace(rows, X=X, is_nominal=np.pad(rows.is_nominal, (0, added.shape[1])))
        return cls(rows, _asking_for(scored, settings), tuple(scored))

    def in_words(self, points: Points) -> tuple[Points, tuple[Words, ...]]:
        """The fit's points without those of the added columns, and the terms that take their place."""
        added = {place for text in self.texts for place in text.places}
        kept = [at for at, table in enumerate(points.tables) if table.columns[0] not in added]
        terms = (text.term(points.tables, len(text.places)) for text in self.texts)
        tables, supports = tuple(points.tables[at] for at in kept), tuple(points.supports[at] for at in kept)
        return replace(points, tables=tables, supports=supports), tuple(filter(None, terms))


def _asking_for(texts: Sequence[ScoredText], settings: Settings) -> Settings:
    """A text's columns count as one attribute, so under a limit several of them must stay together."""
    constraints, most = settings.constraints, settings.max_features
    keep = [j for j in constraints.keep if j not in (text.column for text in texts)]
    forced = [text for text in texts if text.column in constraints.keep]
    if most is None or len(texts[0].places) > 1:
        others = sorted(
            set(texts).difference(forced), key=lambda text: (-abs(text.scores).sum(), text.column)
        )
        forced += others if most is None else others[: most - len(constraints.forced)]
    keep += [place for text in forced for place in text.places]
    straight = frozenset(place for text in texts for place in text.places)
    most = most and most + sum(len(text.places) - 1 for text in forced)
    return replace(
        settings, max_features=most, constraints=replace(constraints, keep=tuple(keep), straight=straight)
    )


def _blanked(X: np.ndarray | sparse.csc_array, columns: Sequence[int]) -> np.ndarray | sparse.csc_array:
    X = X.copy()
    for j in columns:
        if isinstance(X, np.ndarray):
            X[:, j] = 0
        else:
            X.data[X.indptr[j] : X.indptr[j + 1]] = 0
    return X


def _indicators(classes: np.ndarray) -> np.ndarray:
    found = np.eye(classes.max() + 1)[classes]
    return found[:, 1:] if found.shape[1] == 2 else found


def _standardised(y: np.ndarray) -> np.ndarray:
    """On the least skewed of three Box-Cox scales, so that a few large values do not rule."""
    y = fenced(y)
    y = (y - y.min()) / np.ptp(y)

    scales = (boxcox(y + 0.25 * y.mean(), power) for power in (1, 0.5, 0))
    standardised = ((each - each.mean()) / each.std() for each in scales)
    return np.asarray(min(standardised, key=lambda each: round(abs(np.mean(each**3)), 6)))


def _expected(rows: Rows, targets: np.ndarray, is_class: bool, settings: Settings) -> np.ndarray:
    """The held-out totals of a quick additive fit without the texts."""
    design = lay_out(rows, targets, replace(settings, seconds=settings.seconds * policy.Share.BESIDE_WORDS))
    responses = (Response.of(Binomial() if is_class else Gaussian(), rows, y) for y in targets.T)
    fits = [start_fit(design, response, rows.groups) for response in responses]
    run_all(fits, 2, settings)
    return np.column_stack([fit.held_out() for fit in fits])


def _folds(rows: Rows) -> np.ndarray:
    """Each has its share of every class, or else whole groups."""
    if rows.groups:
        return np.asarray(np.unique(rows.groups.folds % FOLDS, return_inverse=True)[1])
    return np.argsort(np.argsort(rows.y, kind="stable")) % FOLDS


def _weighty(points: np.ndarray, shares: np.ndarray) -> np.ndarray:
    """The words, but for those that together hardly move any row."""
    variances = (points**2).sum(axis=1) * shares * np.abs(1 - shares)
    order = np.argsort(variances, kind="stable")
    return np.sort(order[np.cumsum(variances[order]) >= _VARIANCE_TO_SPARE * variances.sum()])


def _rounded(numbers: np.ndarray) -> np.ndarray:
    """Column by column, which halves a saved model."""
    units = 10.0 ** (_DIGITS - np.ceil(np.log10(np.maximum(np.abs(numbers).max(axis=0), 1e-200))))
    return np.asarray(np.round(numbers * units) / units)
