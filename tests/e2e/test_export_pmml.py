"""Exported PMML, scored by JPMML-Evaluator, against `wekaplugin predict`."""

import json
import subprocess
import sys
from datetime import datetime
from pathlib import Path
from xml.etree import ElementTree

import pandas as pd
import pytest

from tests.export import reference
from tests.words import texts
from wekaplugin import export_model
from wekaplugin.errors import OptionError

pytest.importorskip("jpmml_evaluator")

NAMES = [name for name in reference.NAMES if name != "dates"]
WITH_REASONS = ["a scaled card", "a score", "survival"]


@pytest.fixture(scope="module")
def folder(tmp_path_factory):
    folder = tmp_path_factory.mktemp("pmml")
    for name in NAMES:
        case = reference.case(name)
        export_model(case.model, folder / f"{name}.pmml", reasons=3 if name in WITH_REASONS else None)
        rows = [dict(zip(case.rows.names, row, strict=True)) for row in reference.plain_rows(case.rows)]
        (folder / f"{name}.json").write_text(json.dumps(rows, default=datetime.isoformat))
    subprocess.run([sys.executable, Path(__file__).with_name("jpmml.py"), folder], check=True)
    return folder


def scored(folder, name):
    found = json.loads((folder / f"{name}.out").read_text())
    assert isinstance(found, list), found
    return pd.DataFrame(found)


@pytest.mark.parametrize("name", NAMES)
def test_pmml_gives_what_predict_gives(folder, name):
    case, found = reference.case(name), scored(folder, name)
    case.check({column: found[column].tolist() for column in case.answers})


@pytest.mark.parametrize("name", WITH_REASONS)
def test_pmml_gives_the_reasons(folder, name):
    reference.case(name).check_reasons(scored(folder, name))


def test_a_card_is_a_scorecard(folder):
    root = ElementTree.parse(folder / "a scaled card.pmml").getroot()
    assert root[-1].tag == "{http://www.dmg.org/PMML-4_4}Scorecard"
    assert len(root[-1][-1]) == len(reference.case("a scaled card").model.terms_)


def test_what_pmml_cannot_hold_is_refused_by_name(tmp_path):
    for model, cause in ((texts.model("SNB"), r"\(words\)"), (reference.case("dates").model, "a date")):
        with pytest.raises(OptionError, match=cause):
            export_model(model, tmp_path / "model.pmml")
    assert not list(tmp_path.iterdir())
