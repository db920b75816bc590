import re

import pytest

from wekaplugin.__main__ import main
from wekaplugin.evaluation.running import meter


@pytest.mark.parametrize("command", ["evaluate", "experiment"])
def test_a_long_run_says_so_once_and_names_what_shortens_it(command, monkeypatch, capsys, tmp_path):
    monkeypatch.chdir(tmp_path)
    words = [command, "peak.arff", "-schemes", "CSONBR", "-x", "2", "-num-slots", "1", "-I"]
    assert main([*words, "100"]) == 0
    assert "will take" not in capsys.readouterr().err
    monkeypatch.setattr(meter, "LONG_SECONDS", 0)
    monkeypatch.setattr(meter, "PATIENCE", 0)
    assert main([*words, "200"]) == 0
    (notice,) = re.findall(".*will take.*", capsys.readouterr().err)
    assert all(word in notice for word in ("-x,", "-I,", "-time-limit"))


def test_the_bar_names_the_scheme_and_the_fold(monkeypatch):
    seen, start = set(), meter.Meter.__init__
    monkeypatch.setattr(
        meter.Meter, "__init__", lambda self, costs, _: start(self, costs, lambda _, s: seen.add(s))
    )
    main(["evaluate", "peak.arff", "-schemes", "CSONBR", "-x", "2", "-I", "2", "-num-slots", "1"])
    assert {"CSONBR, all rows", "CSONBR, fold 1 of 2", "CSONBR, fold 2 of 2"} <= seen
