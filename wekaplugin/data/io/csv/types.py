"""From the surveys of a CSV file's columns to their types. What is in doubt is an error, never a guess."""

from collections.abc import Sequence

from wekaplugin.data.dataset import PERCENT, Kind
from wekaplugin.data.io.csv.cells import ColumnType
from wekaplugin.data.io.csv.survey import FEWEST_AMOUNTS, Choice, Sighting, Survey
from wekaplugin.data.io.source import Format, ReadingPlan
from wekaplugin.data.io.text import notice
from wekaplugin.data.schema.texts import shown
from wekaplugin.errors import DataError

_CLASS_OF_KIND = {"numeric": "number", "date": "date"}
_ORDER_WORDS = {"dmy": "day first", "mdy": "month first", "ymd": "year first"}


class TypeFinder:
    def __init__(
        self, names: Sequence[str], surveys: Sequence[Survey], plan: ReadingPlan, given: Format, source: str
    ) -> None:
        self._names = names
        self._surveys = list(surveys)
        self._plan = plan
        self._given = given
        self._source = source
        self._assumed: set[str] = set()

    def types(self, separator: str) -> list[ColumnType]:
        suffixes = [self._take_amounts(j) for j in range(len(self._names))]
        kinds = [self._kind(j) for j in range(len(self._names))]
        by_kind = list(zip(self._surveys, kinds, strict=True))
        marks = _agreed([survey.marks for survey, kind in by_kind if kind == "numeric"])
        orders = _agreed([survey.orders for survey, kind in by_kind if kind == "date"])
        types = []
        for j, kind in enumerate(kinds):
            try:
                if kind == "numeric":
                    suffix = suffixes[j] or PERCENT * self._keeps_percent(j)
                    types.append(ColumnType(kind, self._decimal_mark(j, marks, separator), suffix))
                else:
                    types.append(ColumnType(kind, self._date_order(j, orders) if kind == "date" else ""))
            except DataError:
                if j not in self._plan.unused:
                    raise
                types.append(ColumnType("string"))
        return types

    def _keeps_percent(self, j: int) -> bool:
        trained = self._plan.trained.get(j)
        return bool(trained and trained.habits.keeps_percent and PERCENT in self._surveys[j].units)

    def _take_amounts(self, j: int) -> str:
        """The unit, if the column holds amounts in one. The survey of their numbers then stands in."""
        survey, name = self._surveys[j], shown(self._names[j])
        trained = self._plan.trained.get(j)
        is_asked = j in self._plan.numeric or (trained is not None and trained.kind == "numeric")
        if not (is_asked or (trained is None and len(survey.some_amounts) >= FEWEST_AMOUNTS)):
            return ""
        if survey.amounts and not survey.odd:
            self._notice(
                survey.first["amount"], f"the numbers of {name} are read without their {survey.suffix}"
            )
            self._surveys[j] = survey.amounts
            return survey.suffix
        others = survey.count["word"] + survey.count["number"] + survey.count["date"] - survey.count["amount"]
        if survey.odd and not is_asked and survey.count["amount"] > others:
            cells = f"{shown(survey.first['amount'].text)} and {shown(survey.odd.text)}"
            self._notice(survey.odd, f"column {name} mixes units, as in {cells}, so it is read as nominal")
        return ""

    def _kind(self, j: int) -> Kind:
        survey, plan = self._surveys[j], self._plan
        if j in plan.nominal:
            return "nominal"
        if j in plan.numeric:
            kind: Kind = "date" if survey.count["date"] > survey.count["number"] else "numeric"
        elif j in plan.trained:
            kind = plan.trained[j].kind
        else:
            kind = "string" if j in plan.unused else self._commonest_kind(j)
        if kind not in _CLASS_OF_KIND:
            return kind
        others = {"number", "date", "word"}.intersection(survey.first) - {_CLASS_OF_KIND[kind]}
        if not others:
            return kind
        if j in plan.unused:
            return "string"
        stray, name = min(survey.first[other] for other in others), shown(self._names[j])
        if j in plan.numeric:
            count = sum(survey.count[other] for other in others)
            self._notice(
                stray, f"{count:,} of the cells of {name} are read as missing, such as {shown(stray.text)}"
            )
            return kind
        cause = f"{shown(stray.text)} is not a {_CLASS_OF_KIND[kind]}, but column {name} "
        if j in plan.trained:
            cause += f"was {kind} in training; correct it, or read such cells as missing with -numeric"
        else:
            cause += (
                f"is mostly {_CLASS_OF_KIND[kind]}s; correct it, or name the column in -numeric "
                "(such cells become missing), -nominal or -ignore"
            )
        raise DataError(cause, self._source, stray.line)

    def _commonest_kind(self, j: int) -> Kind:
        count = self._surveys[j].count
        values = count["number"] + count["date"]
        if not values:
            return "nominal" if count["word"] or count["dash"] else "numeric"
        if values >= count["word"]:
            if code := self._surveys[j].code:
                cause = f"{shown(code.text)} in {shown(self._names[j])} is read as a number"
                self._notice(code, f"{cause}; if it is a code, name the column in -nominal or -ignore")
            return "date" if count["date"] > count["number"] else "numeric"
        word = self._surveys[j].first["word"]
        self._notice(
            word,
            f"column {shown(self._names[j])} holds some numbers or dates, but more words such as "
            f"{shown(word.text)}, so it is read as nominal; -numeric or -nominal settles it",
        )
        return "nominal"

    def _decimal_mark(self, j: int, elsewhere: list[str], separator: str) -> str:
        self._check_units(j)
        survey, given = self._surveys[j], self._given.decimal
        marks = survey.marks
        hint = elsewhere
        if separator == "," and not _has_comma(marks):  # 1.234 is plain, unless a column has decimal commas
            hint = [] if elsewhere == ["comma"] else ["point"]
        elif (
            separator == "," and len(elsewhere) > 1 and survey.has_whole_number and survey.count["number"] > 3
        ):
            hint = ["point"]  # "9,525" beside 875, and too many cells for that to be chance
        mark = self._settle(j, marks, given, [hint], "-decimal")
        doubt = marks.doubt(marks.possible)
        if doubt and not given and ("," if mark == "point" else ".") in doubt.text:
            self._say_assumed(j, doubt, "with a thousands separator", f"-decimal {mark}")
        elif doubt and not given and mark == "comma":
            self._say_assumed(j, doubt, "with a decimal comma", "-decimal comma")
        return mark

    def _date_order(self, j: int, elsewhere: list[str]) -> str:
        orders = self._surveys[j].orders
        doubt = orders.doubt(orders.possible)
        # 15/01/24 and 15-Jan-24 end in their year by all custom, but 15-01-24 may begin with it.
        usual = [] if doubt and doubt.text[:8].replace("-", "").isdigit() else ["dmy", "mdy"]
        order = self._settle(j, orders, self._given.date_order, [usual, elsewhere], "-date-order")
        if doubt and not self._given.date_order:
            self._say_assumed(j, doubt, _ORDER_WORDS[order], f"-date-order {order}")
        return order

    def _say_assumed(self, j: int, doubt: Sighting, reading: str, option: str) -> None:
        """Custom or another column has settled what this one leaves open. Say so once for the file."""
        if reading not in self._assumed:
            self._assumed.add(reading)
            cell = f"{shown(doubt.text)} in {shown(self._names[j])}"
            self._notice(doubt, f"{cell} is read {reading}, as with {option}")

    def _settle(self, j: int, choice: Choice, given: str | None, hints: list[list[str]], flag: str) -> str:
        name = shown(self._names[j])
        if given:
            if misfit := choice.against.get(given):
                cause = f"{shown(misfit.text)} in column {name} does not fit {flag} {given}"
                raise DataError(cause, self._source, misfit.line)
            return given
        possible = choice.possible
        if not possible:
            first, *_, last = sorted(choice.against.values())
            cause = f"column {name} spells {shown(last.text)} one way and {shown(first.text)} another"
            raise DataError(f"{cause} (line {first.line}); correct one of them", self._source, last.line)
        for hint in [[self._plan.trained[j].habits.spelling] if j in self._plan.trained else [], *hints]:
            possible = [answer for answer in possible if answer in hint] or possible
        if doubt := choice.doubt(possible):
            options = " or ".join(f"{flag} {answer}" for answer in possible)
            cause = f"{shown(doubt.text)} in column {name} can be read in more than one way; use {options}"
            raise DataError(cause, self._source, doubt.line)
        return possible[0]

    def _check_units(self, j: int) -> None:
        units, name = self._surveys[j].units, shown(self._names[j])
        signs = [unit for unit in units if unit]
        if len(signs) > 1 or (signs == ["%"] and "" in units):
            first, *_, last = sorted(units.values())
            cause = f"column {name} mixes units: {shown(last.text)} here, and {shown(first.text)}"
            raise DataError(f"{cause} on line {first.line}", self._source, last.line)
        if signs and (signs != [PERCENT] or self._keeps_percent(j)):
            self._notice(units[signs[0]], f"the numbers of {name} are read without their {signs[0]} sign")

    def _notice(self, sighting: Sighting, text: str) -> None:
        notice(text, self._source, sighting.line)


def _agreed(choices: list[Choice]) -> list[str]:
    """The answers that no column rules out."""
    return (
        [answer for answer in choices[0].answers if all(answer in c.possible for c in choices)]
        if choices
        else []
    )


def _has_comma(marks: Choice) -> bool:
    return any("," in sighting.text for sighting in marks.differing.values())
