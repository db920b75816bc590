"""The paper's tables, each of our figures with the published one beside it."""

from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass

import numpy as np

from wekaplugin.evaluation.experiment.running import Experiment
from wekaplugin.evaluation.experiment.standings import geometric_mean
from wekaplugin.evaluation.paper.sets import published
from wekaplugin.evaluation.significance import runs_test
from wekaplugin.text.tables import TextTable, counted, figure

OPTIMISTIC = "Best is the lowest test RMSE among the runs, so it is optimistic."
RECONSTRUCTION = "Our NBR is a reconstruction, since the authors' code is not public."


@dataclass(frozen=True)
class _Line:
    """One data set: the test RMSE of each of our runs by scheme, and the paper's row by column."""

    errors: Mapping[str, np.ndarray]
    paper: Mapping[str, str]

    @property
    def name(self) -> str:
        return self.paper["dataset"]

    def mean(self, scheme: str) -> float:
        return float(self.errors[scheme].mean())

    def printed(self, column: str) -> float:
        return float(self.paper[column])

    def p_value(self, scheme: str, against: float) -> float:
        return runs_test(self.errors[scheme], np.array([against]))

    def matches(self, scheme: str) -> bool:
        text = self.paper[scheme.lower()]
        return _like(self.mean(scheme), text) == text

    def single(self, scheme: str) -> list[str]:
        text = self.paper[scheme.lower()]
        return [_like(self.mean(scheme), text), text]

    def spread(self, scheme: str, prefix: str) -> list[str]:
        mean, deviation = self.paper[f"{prefix}_mean"], self.paper[f"{prefix}_sd"]
        runs = self.errors[scheme]
        ours = _like(runs.mean(), mean) + (f" ± {_like(runs.std(ddof=1), mean)}" if len(runs) > 1 else "")
        return [ours, f"{mean} ± {deviation}"]

    def best(self, scheme: str, prefix: str) -> list[str]:
        text = self.paper[f"{prefix}_best"]
        return [_like(self.errors[scheme].min(), text), text]


def table2(experiment: Experiment) -> list[TextTable]:
    lines = _lines(experiment, "classic")
    if not lines:
        return []
    baselines = TextTable(
        "Table 2: test RMSE of the baselines",
        ["Data set", *_beside("GPR", "LR", "NBR")],
        [[line.name, *line.single("GPR"), *line.single("LR"), *line.single("NBR")] for line in lines],
        [RECONSTRUCTION, *_gpr_caveats(experiment)],
    )
    rows = []
    for line in lines:
        p_values = [figure(line.p_value("CSONBR", line.mean("NBR")), ".4f"), line.paper["p_value"]]
        rows.append([line.name, *line.spread("CSONBR", "cso"), *p_values, *line.best("CSONBR", "cso")])
    swarm = TextTable(
        f"Table 2: test RMSE of CSO-NBR, {_runs(lines, 'CSONBR')}",
        ["Data set", *_beside("Mean", "p value", "Best")],
        rows,
        ["The p value is that of a one-sided t-test of the runs against the same side's NBR.", OPTIMISTIC],
    )
    return [baselines, swarm, _table2_findings(lines)]


def _table2_findings(lines: Sequence[_Line]) -> TextTable:
    ours = [line.p_value("CSONBR", line.mean("NBR")) for line in lines]
    against_published = [line.p_value("CSONBR", line.printed("nbr")) for line in lines]
    theirs = [line.printed("p_value") for line in lines]
    rows = [_ratio_row("CSO-NBR over the paper's CSO-NBR", lines, "CSONBR", "cso_mean", "cso_mean")]
    rows += [
        _ratio_row(f"{title} over the paper's GPR", lines, scheme, column, "gpr")
        for title, scheme, column in [
            ("CSO-NBR", "CSONBR", "cso_mean"),
            ("NBR", "NBR", "nbr"),
            ("GPR", "GPR", "gpr"),
        ]
    ]
    for level in (0.01, 0.05):
        wins = _count(p < level for p in theirs)
        rows.append([f"CSO-NBR beats our NBR at p < {level}", _count(p < level for p in ours), ""])
        rows.append(
            [
                f"CSO-NBR beats the paper's NBR at p < {level}",
                _count(p < level for p in against_published),
                wins,
            ]
        )
    for other in ("LR", "GPR"):
        rows.append(
            [
                f"CSO-NBR's mean is below {other}",
                _count(line.mean("CSONBR") < line.mean(other) for line in lines),
                _count(line.printed("cso_mean") < line.printed(other.lower()) for line in lines),
            ]
        )
    for scheme in ("LR", "GPR"):
        matches = _count(line.matches(scheme) for line in lines)
        rows.append([f"{scheme} equals the paper's to the printed digits", matches, ""])
    for scheme in ("GPR", "NBR"):
        close = _count(abs(line.mean(scheme) / line.printed(scheme.lower()) - 1) <= 0.05 for line in lines)
        rows.append([f"{scheme} is within 5% of the paper's", close, ""])
    return _findings("Table 2", lines, rows)


def spso_tables(number: int, swarm_size: int, experiment: Experiment) -> list[TextTable]:
    lines, prefix = _lines(experiment, "classic"), f"spso_s{swarm_size}"
    if not lines:
        return []
    column = f"{prefix}_mean"
    figures = TextTable(
        f"Table {number}: test RMSE of SPSO-NBR, {swarm_size} particles, {_runs(lines, 'SPSONBR')}",
        ["Data set", *_beside("Mean", "Best")],
        [[line.name, *line.spread("SPSONBR", prefix), *line.best("SPSONBR", prefix)] for line in lines],
        [OPTIMISTIC],
    )
    rows = [
        _ratio_row("SPSO-NBR over the paper's SPSO-NBR", lines, "SPSONBR", column, column),
        [
            "SPSO-NBR over CSO-NBR",
            _ratio(line.mean("SPSONBR") / line.mean("CSONBR") for line in lines),
            _ratio(line.printed(column) / line.printed("cso_mean") for line in lines),
        ],
        [
            "SPSO-NBR's mean is below CSO-NBR's",
            _count(line.mean("SPSONBR") < line.mean("CSONBR") for line in lines),
            _count(line.printed(column) < line.printed("cso_mean") for line in lines),
        ],
    ]
    p_values = [runs_test(line.errors["SPSONBR"], line.errors["CSONBR"]) for line in lines]
    rows.append(["SPSO-NBR beats CSO-NBR at p < 0.01", _count(p < 0.01 for p in p_values), ""])
    rows.append(["CSO-NBR beats SPSO-NBR at p < 0.01", _count(p > 0.99 for p in p_values), ""])
    return [figures, _findings(f"Table {number}", lines, rows)]


def parameter_tables(number: int, experiment: Experiment) -> list[TextTable]:
    named = (
        (line, f"CSONBR -phi {line.printed('phi'):g} -n {line.paper['n']}")
        for line in _lines(experiment, "modern")
    )
    cells = [(line, scheme) for line, scheme in named if scheme in line.errors]
    if not cells:
        return []
    rows = []
    for line, scheme in cells:
        p_value = figure(line.p_value(scheme, line.mean("NBR")), ".4f")
        setting = [line.paper["phi"], line.paper["n"]]
        rows.append([*setting, *line.spread(scheme, "cso"), p_value, *line.best(scheme, "cso")])
    ratio = _ratio(line.mean(scheme) / line.printed("cso_mean") for line, scheme in cells)
    first, scheme = cells[0]
    notes = [
        "NBR scores {} (paper: {}); the p value is against ours.".format(*first.single("NBR")),
        f"Our mean over the paper's, as a geometric mean of the rows: {ratio}.",
    ]
    sample = experiment.descriptions[first.name][scheme]["options"]["-sample-size"]
    if 0 < sample < (training_rows := len(experiment.problems[first.name].folds[0].train)):
        notes.append(
            f"Fitness was computed on a sample of {sample:,} of the {training_rows:,} training rows."
        )
    title = f"Table {number}: test RMSE of CSO-NBR on {first.name}, {_runs([first], scheme)}"
    return [
        TextTable(title, ["phi", "n", *_beside("Mean"), "p value", *_beside("Best")], rows, notes, left=())
    ]


def table12(experiment: Experiment) -> list[TextTable]:
    lines = {line.name: line for line in _lines(experiment, "modern")}.values()
    rows = [[line.name, *line.single("GPR"), *line.single("LR")] for line in lines]
    header = ["Data set", *_beside("GPR", "LR")]
    return (
        [TextTable("Table 12: test RMSE of GPR and LR", header, rows, _gpr_caveats(experiment))]
        if rows
        else []
    )


def _lines(experiment: Experiment, sheet: str) -> list[_Line]:
    """The sheet's rows whose data set has run without a failure."""
    failed = {failure.dataset for failure in experiment.failures}
    errors = {
        name: {scheme: np.array([run.scores["rmse"] for run in runs]) for scheme, runs in row.items()}
        for name, row in experiment.runs.items()
        if name not in failed
    }
    return [_Line(errors[row["dataset"]], row) for row in published(sheet) if row["dataset"] in errors]


def _gpr_caveats(experiment: Experiment) -> list[str]:
    notes = {name: " ".join(row["GPR"][0].notes) for name, row in experiment.runs.items() if "GPR" in row}
    caveats = {
        "in numpy": "GPR's grid was searched in numpy, not by WEKA, on",
        "fitted on a sample": "GPR saw only a sample of the training rows of",
    }
    affected = {text: [name for name in notes if sign in notes[name]] for sign, text in caveats.items()}
    return [f"{text} {', '.join(names)}." for text, names in affected.items() if names]


def _findings(title: str, lines: Sequence[_Line], rows: list[list[str]]) -> TextTable:
    note = "Ratios are geometric means of RMSE. The rest count data sets, the paper's from its tables."
    return TextTable(f"{title} over {counted(len(lines), 'data set')}", ["", "Ours", "Paper"], rows, [note])


def _ratio_row(title: str, lines: Sequence[_Line], scheme: str, column: str, base: str) -> list[str]:
    ours = _ratio(line.mean(scheme) / line.printed(base) for line in lines)
    theirs = _ratio(line.printed(column) / line.printed(base) for line in lines)
    return [title, ours, "" if column == base else theirs]


def _beside(*names: str) -> list[str]:
    return [title for name in names for title in (name, "paper")]


def _runs(lines: Sequence[_Line], scheme: str) -> str:
    return counted(len(lines[0].errors[scheme]), "run")


def _like(value: float, printed: str) -> str:
    """`value` with as many decimals as the paper printed."""
    return figure(value, f".{len(printed.partition('.')[2])}f")


def _ratio(ratios: Iterable[float]) -> str:
    return figure(geometric_mean(list(ratios)), ".3f")


def _count(facts: Iterable[bool]) -> str:
    return str(sum(facts))
