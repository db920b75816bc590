import json
import re
import shutil
import zipfile
from pathlib import Path

import numpy as np
import pytest
from matplotlib.image import imread

from wekaplugin import NBRegressor, read_dataset
from wekaplugin.cli.main import main
from wekaplugin.data.io.bundled import bundled_sets
from wekaplugin.data.io.writing import write_arff
from wekaplugin.data.synthetic import peak
from wekaplugin.errors import DataError
from wekaplugin.evaluation.paper.sets import PaperSets
from wekaplugin.evaluation.paper.studies import parse_studies

QUICK = ["-I", "3", "-swarm-size", "6", "-runs", "2"]


@pytest.fixture(autouse=True)
def scratch_folder(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)


def row(text, start):
    return re.search(rf"^ *{re.escape(start)}  .*", text, re.MULTILINE)[0].removeprefix(start).split()


@pytest.mark.slow
def test_tables_2_and_14_from_the_jar(capsys):
    with zipfile.ZipFile("datasets-numeric.jar", "w") as jar:
        jar.write(bundled_sets()["auto93.arff"], "numeric/auto93.arff")
        jar.write(bundled_sets()["veteran.arff"], "numeric/cpu.arff")
        jar.writestr("numeric/Servo.arff", "@relation servo\n@attribute x real\n@data\nbroken\n")
    assert (
        main(["experiment", "-paper", "table2,table14", "datasets-numeric.jar", *QUICK, "-json", "o.json"])
        == 2
    )
    output = capsys.readouterr()
    assert row(output.out, "auto93") == ["4.95", "5.00", "11.08", "11.08", "7.55", "5.41"]
    assert row(output.out, "LR equals the paper's to the printed digits") == ["1"]
    assert row(output.out, "GPR equals the paper's to the printed digits") == ["0"]
    assert "-I 3, -swarm-size 6, 2 runs" in output.out
    assert "2 runs made, 3 reused" in output.out
    assert "numeric/cpu.arff: the paper's cpu has 209 rows and 7 attributes" in output.err
    assert "datasets-numeric.jar:numeric/Servo.arff, line 4" in output.err
    absence = "there is no ARFF or CSV file in datasets-numeric.jar for autoHorse, autoMpg, "
    assert output.err.count(f"skipped: {absence}") == output.err.count(f"error: {absence}") == 1

    schemes = json.loads(Path("o.json").read_text())["table14"]["datasets"]["auto93"]["schemes"]
    assert schemes["SPSONBR"]["options"]["-optimizer"] == "spso"
    assert row(output.out, "CSO-NBR over the paper's CSO-NBR") == [f"{schemes['CSONBR']['rmse'] / 5.91:.3f}"]
    spso_over_cso = schemes["SPSONBR"]["rmse"] / schemes["CSONBR"]["rmse"]
    assert row(output.out, "SPSO-NBR over CSO-NBR") == [f"{spso_over_cso:.3f}", f"{7.28 / 5.91:.3f}"]


def test_a_parameter_table_tests_on_the_files_first_third(capsys):
    write_arff(peak(768, 8), "Energy_Heating.arff")
    words = ["-paper", "table6", ".", *QUICK, "-phi", "0.5", "-sample-size", "100", "-json", "o.json"]
    assert main(["experiment", *words]) == 0
    text = capsys.readouterr().out
    schemes = json.loads(Path("o.json").read_text())["datasets"]["energy-heating"]["schemes"]
    X, y = read_dataset("Energy_Heating.arff").xy()
    errors = NBRegressor(exact_rows=3000).fit(X[256:], y[256:]).predict(X[:256]) - y[:256]
    assert f"NBR scores {np.sqrt(np.mean(errors**2)):.4f} (paper: 6.2906)" in text
    assert re.search(
        rf"0\.5 +20 +{schemes['CSONBR -phi 0.5 -n 20']['rmse']:.4f} ± \S+ +4\.4657 ± 1\.0296", text
    )
    assert "sample of 100 of the 512 training rows" in text


def test_survival_trains_on_its_first_rows_and_needs_a_hundred_genes():
    write_arff(peak(414, 3), "survival.arff")
    with pytest.raises(DataError, match="414 rows and 100 attributes"):
        PaperSets(["."]).problem("survival")
    write_arff(peak(414, 100), "survival-100.arff")
    ((train, test),) = PaperSets(["."]).problem("survival").folds
    assert (train.tolist(), test.tolist()) == (list(range(181)), list(range(181, 414)))


def test_a_jar_that_is_no_jar():
    shutil.copy(bundled_sets()["iris.arff"], "sets.jar")
    with pytest.raises(DataError, match="not a jar"):
        PaperSets(["sets.jar"])


def test_lists_and_ranges_of_tables():
    assert parse_studies("table2,table11..14") == ["table2", "table11", "table12", "peak", "table14"]
    assert len(parse_studies("all")) == 13


@pytest.mark.slow
def test_the_peak_study(capsys):
    assert main(["experiment", "-paper", "peak", *QUICK, "-n", "4", "-json", "o.json"]) == 0
    text, study = capsys.readouterr().out, json.loads(Path("o.json").read_text())
    assert list(study["dimensions"]) == ["2", "10", "30"]
    assert np.shape(study["evolved_rows"]) == (4, 3)
    fits = study["dimensions"]["2"]
    assert fits["NBR"][0]["test_rmse"] < fits["LR"][0]["test_rmse"] / 2
    assert row(text, "CSO-NBR, best")[2] == f"{min(fit['test_rmse'] for fit in fits['CSONBR']):.2f}"
    assert imread("results/peak.png").std() > 0.1
