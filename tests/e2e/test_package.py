"""The package as a user has it: installed offline into a fresh WEKA_HOME, and run with weka.Run.

Every path here has spaces and accents, Python's among them.
"""

import csv
import json
import os
import re
import shutil
import subprocess
import sys
import zipfile
from pathlib import Path

import numpy as np
import pytest

import wekaplugin
from tests.e2e import weka_tools
from tests.e2e.weka_tools import ATTRIBUTE_EVAL, CSONBR, NBR, POOLED, SEARCH, SNB, SUBSET_EVAL
from wekaplugin import (
    CSONBClassifier,
    CSONBRegressor,
    NBRegressor,
    PooledNBRegressor,
    SNBClassifier,
    SNBSelector,
    read_dataset,
)
from wekaplugin.bridge.client.jvm import java_command
from wekaplugin.bridge.runtime import PLUGIN_JAR
from wekaplugin.cli.main import main
from wekaplugin.data.io.bundled import bundled_sets

SMALL = ["-I", "8", "-swarm-size", "10", "-S", "5"]
SMALL_ARGUMENTS = {"max_iter": 8, "swarm_size": 10, "random_state": 5}
# A case's data, its class and options in WEKA, and its twin in Python.
CASES = {
    "CSONBR": ("auto93", CSONBR, [*SMALL, "-n", "7"], CSONBRegressor(7, **SMALL_ARGUMENTS)),
    "CSONBR on classes": ("iris", CSONBR, SMALL, CSONBClassifier(**SMALL_ARGUMENTS)),
    "NBR": ("veteran", NBR, ["-prediction", "mean"], NBRegressor("mean")),
    "PooledNBR": ("peak", POOLED, ["-S", "3"], PooledNBRegressor(random_state=3)),
    "SNB": ("biopsy", SNB, ["-N", "4"], SNBClassifier(max_features=4)),
}
PREDICTIONS = "weka.classifiers.evaluation.output.prediction.CSV -decimals 12 -distribution"


@pytest.fixture(scope="module")
def folder(tmp_path_factory):
    folder = tmp_path_factory.mktemp("package") / "Zoë's données"
    folder.mkdir()
    for name in ("auto93", "iris", "veteran", "peak", "biopsy"):
        shutil.copy(bundled_sets()[f"{name}.arff"], folder)
    return folder


@pytest.fixture(scope="module")
def python(folder):
    if os.name == "nt":  # links need privileges there
        return Path(sys.executable)
    (folder / "mon pythön").symlink_to(sys.prefix)
    return folder / "mon pythön" / Path(sys.executable).relative_to(sys.prefix)


@pytest.fixture(scope="module")
def home(folder, python):
    output = run([python, "-m", "wekaplugin", "package", "-install"], folder / "wéka files")
    assert output == f"Installed in {package_in(folder / 'wéka files')}. Restart WEKA to see the schemes.\n"
    return folder / "wéka files"


@pytest.fixture
def package(home, tmp_path, monkeypatch):
    """A copy of the installed package, to damage."""
    monkeypatch.setenv("WEKA_HOME", str(shutil.copytree(home, tmp_path / "home")))
    return package_in(tmp_path / "home")


@pytest.fixture(scope="module")
def printed(folder, home):
    """What weka.Run prints for each command line, in one JVM."""
    commands = {}
    for case, (name, scheme, options, _) in CASES.items():
        data, short_name = str(folder / f"{name}.arff"), scheme[scheme.rindex(".") :]
        commands[case] = [short_name, "-t", data, "-v", "-x", "10", *options]
        saving = ["-T", data, "-d", str(folder / f"{case}.model"), "-classifications", PREDICTIONS]
        commands[case, "predictions"] = [scheme, "-t", data, *saving, *options]
    data = ["-i", str(folder / "biopsy.arff")]
    commands["weight"] = [ATTRIBUTE_EVAL, *data, "-s", "weka.attributeSelection.Ranker"]
    commands["level"] = [*commands["weight"], "-measure", "level"]
    commands["search"] = [SUBSET_EVAL, *data, "-s", f"{SEARCH} -N 3"]
    commands["best first"] = [SUBSET_EVAL, *data, "-s", "weka.attributeSelection.BestFirst"]
    return run_weka(commands, home)


def package_in(home):
    return home / "packages" / "wekaplugin"


def run(command, home, text=""):
    environment = {**os.environ, "WEKA_HOME": str(home)}
    environment.pop("WEKAPLUGIN_PYTHON", None)
    result = subprocess.run(command, input=text, env=environment, capture_output=True, encoding="utf-8")
    assert result.returncode == 0, result.stderr
    return result.stdout


def run_weka(commands, home):
    outputs = run([sys.executable, weka_tools.__file__], home, json.dumps(list(commands.values())))
    return dict(zip(commands, json.loads(outputs), strict=True))


def predictions(output):
    """Numbers, or the distributions that follow WEKA's four leading columns."""
    rows = list(csv.reader(output[output.index("inst#") :].strip().splitlines()[1:]))
    if len(rows[0]) == 4:
        return np.array([float(row[2]) for row in rows])
    return np.array([[float(cell.lstrip("*")) for cell in row[4:]] for row in rows])


def selected(output):
    return [int(number) - 1 for number in re.search(r"Selected attributes: ([\d,]+)", output)[1].split(",")]


def test_the_package_records_the_python_that_installed_it(home, python):
    assert (package_in(home) / "python.txt").read_text("utf-8") == f"{python}\n"


@pytest.mark.parametrize("case", CASES)
def test_predictions_and_text_equal_those_of_python(case, folder, printed):
    name, _, _, estimator = CASES[case]
    X, y = read_dataset(folder / f"{name}.arff").xy()
    estimator.fit(X, y)
    expected = getattr(estimator, "predict_proba", estimator.predict)(X)
    np.testing.assert_allclose(predictions(printed[case, "predictions"]), expected, rtol=1e-12, atol=1e-12)
    assert estimator.describe() in printed[case]


@pytest.mark.parametrize("case", CASES)
def test_cross_validation_equals_that_of_evaluate(case, folder, printed, tmp_path):
    name, scheme, options, _ = CASES[case]
    scheme, results = scheme.rpartition(".")[2], tmp_path / "results.json"
    words = ["-x", "10", "-schemes", scheme, "-num-slots", "1", "-json", str(results), *options]
    assert main(["evaluate", str(folder / f"{name}.arff"), *words]) == 0
    weka_rmse = float(re.search(r"Root mean squared error +(\S+)", printed[case])[1])
    assert weka_rmse == pytest.approx(json.loads(results.read_text())["schemes"][scheme]["rmse"], abs=5.1e-5)


def test_a_saved_model_predicts_the_same_in_another_jvm(folder, home, printed):
    commands = {}
    for case, (name, scheme, _, _) in CASES.items():
        files = ["-l", str(folder / f"{case}.model"), "-T", str(folder / f"{name}.arff")]
        commands[case] = [scheme, *files, "-classifications", PREDICTIONS]
    for case, output in run_weka(commands, home).items():
        np.testing.assert_array_equal(predictions(output), predictions(printed[case, "predictions"]))


@pytest.mark.parametrize("measure", ["weight", "level"])
def test_the_ranking_is_that_of_python(measure, folder, printed):
    merits = getattr(SNBClassifier().fit(*read_dataset(folder / "biopsy.arff").xy()), f"{measure}s_")
    ranked = np.array(re.findall(r"^ *([\d.]+) +(\d+) \S+$", printed[measure], re.MULTILINE), float)
    np.testing.assert_allclose(ranked[ranked[:, 1].argsort(), 0], merits, atol=5.1e-4)


def test_the_selection_is_that_of_python(folder, printed):
    selector = SNBSelector(max_features=3).fit(*read_dataset(folder / "biopsy.arff").xy())
    assert selected(printed["search"]) == selector.get_support(indices=True).tolist()
    assert selected(printed["best first"]) == np.flatnonzero(selector.map_).tolist()


def test_the_zip_installs_with_wekas_own_manager(folder, capsys):
    path, home = folder / "wekaplugin.zip", folder / "another home"
    assert main(["package", "-o", str(path)]) == 0
    with zipfile.ZipFile(path) as archive:
        assert archive.read("wekaplugin.jar") == PLUGIN_JAR.read_bytes()
    home.mkdir()
    manager = [*java_command(with_plugin=False), "weka.core.WekaPackageManager", "-offline"]
    run([*manager, "-install-package", path], home)
    listing = run([*manager, "-list-packages", "installed"], home)
    assert re.search(rf"{wekaplugin.__version__}\s.*\sYes\s+wekaplugin", listing)


def test_check_passes(package, python, capsys):
    assert main(["package", "-check"]) == 0
    assert capsys.readouterr().out.endswith(f"ok: WEKA fitted a model with the Python at {python}\n")


@pytest.mark.parametrize(
    ("file", "content", "cause"),
    [
        ("python.txt", "/nowhere/python", "The Python at /nowhere/python (recorded in"),
        ("Description.props", "Version=0.0.1", "is version 0.0.1"),
        ("wekaplugin.jar", "", "is damaged"),
    ],
)
def test_check_names_the_fault_and_the_remedy(file, content, cause, package, capsys):
    (package / file).write_text(content)
    assert main(["package", "-check"]) == 2
    message = capsys.readouterr().err
    assert cause in message
    assert "wekaplugin package -install" in message
    assert "\tat " not in message


def test_installing_again_mends_a_damaged_package(package):
    (package / "wekaplugin.jar").write_text("cut short")
    (package / "Description.props").unlink()
    assert main(["package", "-install"]) == 0
    assert (package / "wekaplugin.jar").read_bytes() == PLUGIN_JAR.read_bytes()


def test_uninstall(package, capsys):
    assert main(["package", "-uninstall"]) == 0
    assert not package.exists()
    assert main(["package", "-uninstall"]) == 0
    assert capsys.readouterr().out == f"Removed {package}\nNothing is installed in {package}\n"
    assert main(["package", "-check"]) == 2
    assert "there is no package" in capsys.readouterr().err


@pytest.mark.parametrize(
    ("words", "cause"),
    [
        ([], "give -install"),
        (["wekaplugin.zip"], "follows -o"),
        (["-install", "-uninstall"], "no other action"),
        (["-o", "no/such/folder.zip"], "its folder does not exist"),
    ],
)
def test_bad_options(words, cause, capsys):
    assert main(["package", *words]) == 2
    assert cause in capsys.readouterr().err
