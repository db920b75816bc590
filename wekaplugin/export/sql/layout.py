"""Named formulas, stage by stage, and the one statement that holds them."""

from collections.abc import Iterable, Sequence
from itertools import chain, count

from wekaplugin.errors import OptionError
from wekaplugin.export.sql.dialects import Dialect

ROW = "given_row"
BREAK = "\0"
"""A line break of ours, which gets indented, where one within a name or a label must stay as it is."""

_LONGEST_NAME = 50  # bytes; PostgreSQL cuts names at 63

Named = tuple[str, str]


class Stages:
    """A stage's formulas may use those of any earlier one. "inputs" comes first, and alone reads `ROW`."""

    def __init__(self, dialect: Dialect, table: Sequence[str]) -> None:
        self._dialect, self._table = dialect, table
        self._stages: dict[str, list[Named]] = {"inputs": []}
        self._taken = {ROW, "", "true", "false"}  # SQLite renames a subquery's column that is called true

    def define(self, stage: str, formulas: Iterable[Named]) -> list[str]:
        named = [(self._new_name(name), formula) for name, formula in formulas]
        self._stages.setdefault(stage, []).extend(named)
        if self._dialect.layout == "lateral":
            self._check_width(len(self._stages[stage]))
            return [f"{stage}.{name}" for name, _ in named]
        self._check_width(len(self._taken))
        return [name for name, _ in named]

    def statement(self, added: Iterable[Named], unreadable: Sequence[str]) -> str:
        """The table's own columns come out as they went in, and none can be mistaken for one of ours.

        `added` are columns that `define` has returned, with their names in the result. `unreadable` are
        conditions on `ROW` that leave it with no answer, where a database has no error for them.
        """
        dialect, inputs = self._dialect, self._stages["inputs"]
        source = f"FROM {'.'.join(map(dialect.name, self._table))} AS {ROW}"
        owner = "scored." * (dialect.layout == "joined")
        answers = [(dialect.name(name), owner + column) for name, column in added]
        if unreadable and dialect.layout == "lateral":
            (is_sound,) = self.define("inputs", [("is readable", f"1 NOT IN {_listed(unreadable)}")])
            answers = [(name, f"CASE WHEN {is_sound} THEN {column} END") for name, column in answers]
        head = _select([f"{ROW}.*"], answers, f"SELECT{dialect.hint}")
        if dialect.layout == "lateral":
            fence = dialect.fence and BREAK + dialect.fence
            joins = (
                f"CROSS JOIN LATERAL {bracketed(_select([], named) + fence)} AS {stage}"
                for stage, named in self._stages.items()
                if named
            )
            lines = [head, source, *joins]
        elif dialect.layout == "carried":
            steps, last = self._steps(_select([ROW], inputs) + BREAK + source, "AS")
            lines = [steps, head, f"FROM {last}"]
        else:
            # SQLite has no LATERAL, and a view no row ids. So each distinct case is scored, and joined back.
            cases = _select([], inputs, "SELECT DISTINCT") + BREAK + source if inputs else "SELECT 1"
            steps, last = self._steps(cases, "AS MATERIALIZED")
            names = _listed(f"scored.{name}" for name, _ in inputs)
            same = f"{names} IS {_listed(value for _, value in inputs)}" if inputs else "1"
            guard = f" AND 1 NOT IN {_listed(unreadable)}" if unreadable else ""
            lines = [steps, head, source, f"LEFT JOIN {last} AS scored ON {same}{guard}"]
        return BREAK.join(lines).replace(BREAK, "\n") + ";\n"

    def _steps(self, first: str, keyword: str) -> tuple[str, str]:
        """A WITH clause, and the name of its last step. None may hide the table."""
        prefix = "the_" * (self._table[-1].lower() in self._stages)
        steps, last = [f"WITH {prefix}inputs {keyword} {bracketed(first)}"], f"{prefix}inputs"
        for stage, named in self._stages.items():
            if named and stage != "inputs":
                select = f"{_select(['*'], named)}{BREAK}FROM {last}"
                last = prefix + stage
                steps.append(f"{last} {keyword} {bracketed(select)}")
        return f",{BREAK}".join(steps), last

    def _new_name(self, wanted: str) -> str:
        stem = wanted.encode()[:_LONGEST_NAME].decode(errors="ignore").strip()
        names = chain([stem], (f"{stem} ({number})" for number in count(2)))
        name = next(name for name in names if name.casefold() not in self._taken)
        self._taken.add(name.casefold())
        return self._dialect.name(name)

    def _check_width(self, columns: int) -> None:
        if columns > (most := self._dialect.most_columns):
            raise OptionError(
                f"this model needs more than {most:,} columns, too many for {self._dialect.product}; "
                "use -dialect duckdb, or fit with -N for fewer attributes"
            )


def indented(text: str) -> str:
    """On lines of its own, one level in."""
    return (BREAK + text).replace(BREAK, BREAK + "  ")


def bracketed(text: str) -> str:
    return f"({indented(text)}{BREAK})"


def _listed(items: Iterable[str]) -> str:
    return bracketed(f",{BREAK}".join(items))


def _select(kept: Sequence[str], named: Iterable[Named], keyword: str = "SELECT") -> str:
    return keyword + indented(f",{BREAK}".join([*kept, *(f"{formula} AS {name}" for name, formula in named)]))
