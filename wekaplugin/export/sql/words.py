"""The term of a text in DuckDB, whose regular expressions and lower case are as in schema/words.py."""

import re
from collections.abc import Sequence

import numpy as np

from wekaplugin.data.schema.words import ALONE
from wekaplugin.export.sql.dialects import DIALECTS
from wekaplugin.export.sql.layout import BREAK, bracketed

_ALONE = re.sub("[^ -~]", lambda match: rf"\x{{{ord(match[0]):x}}}", ALONE)


def words_of(text: str) -> str:
    """A list. NFC_NORMALIZE would stop at a character 0. The other two are the last sigma, and FE0F."""
    composed = f"NFC_NORMALIZE(REPLACE(COALESCE({text}, ''), CHR(0), ' '))"
    lower = f"REPLACE(REPLACE(LOWER({composed}), CHR(962), CHR(963)), CHR(65039), '')"
    spaced = rf"REGEXP_REPLACE({lower},{BREAK}  '[{_ALONE}]', ' \0 ', 'g')"
    return rf"REGEXP_EXTRACT_ALL({spaced},{BREAK}  '[\pL\pM\pN{_ALONE}]+')"


def points_of(found: str, words: Sequence[str], points: np.ndarray) -> str:
    """`found` is what `words_of` gave, and `points` is one total's."""
    *known, any_text, blank = map(repr, points.tolist())
    table = [
        f"SELECT UNNEST(STRING_SPLIT({DIALECTS['duckdb'].text(','.join(words))}, ',')) AS known,",
        f"  UNNEST(CAST('[{', '.join(known)}]' AS DOUBLE[])) AS points",
    ]
    phrases = f"[CONCAT_WS(' ', pair[1], pair[2]) FOR pair IN LIST_ZIP({found}, {found}[2:])]"
    lines = [
        "SELECT COALESCE(SUM(vocabulary.points), 0)",
        f"FROM (SELECT UNNEST(LIST_DISTINCT({found} || {phrases}))) AS said(word)",
        f"JOIN {bracketed(BREAK.join(table))} AS vocabulary ON said.word = vocabulary.known",
    ]
    start = f"CAST(CASE WHEN LEN({found}) > 0 THEN '{any_text}' ELSE '{blank}' END AS DOUBLE)"
    return f"{start} + {bracketed(BREAK.join(lines))}"
