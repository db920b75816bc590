import json
import os
import re
import signal
import subprocess
import sys
import time
from pathlib import Path

import numpy as np
import psutil
import pytest
from scipy import stats
from sklearn.metrics import log_loss

from wekaplugin import (
    CSONBRegressor,
    NBRegressor,
    PooledNBRegressor,
    SNBClassifier,
    load_model,
    progress,
    read_dataset,
)
from wekaplugin.cli.main import main
from wekaplugin.data.io.bundled import bundled_sets
from wekaplugin.data.io.writing import write_arff
from wekaplugin.data.splits.folds import cross_validation, paper_split
from wekaplugin.evaluation import trials

AUTO93, IRIS = (str(bundled_sets()[name]) for name in ("auto93.arff", "iris.arff"))
QUICK = ["-I", "5", "-swarm-size", "10"]


@pytest.fixture(autouse=True)
def scratch_folder(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)


@pytest.fixture
def evaluate(capsys):
    def run(*words):
        status = main(["evaluate", *words, "-json", "out.json"])
        output = capsys.readouterr()
        assert status == 0, output.err
        return output.out, json.loads(Path("out.json").read_text(), parse_constant=pytest.fail)["schemes"]

    return run


def arff(name, header, rows):
    declarations = "".join(f"@attribute {declaration}\n" for declaration in header)
    lines = "".join(",".join(map(str, row)) + "\n" for row in rows)
    Path(name).write_text(f"@relation r\n{declarations}@data\n{lines}")
    return name


def without_times(value):
    if isinstance(value, dict):
        return {key: without_times(item) for key, item in value.items() if key != "seconds"}
    return list(map(without_times, value)) if isinstance(value, list) else value


@pytest.mark.slow
def test_the_main_job(evaluate):
    text, schemes = evaluate("auto93.arff", *QUICK, "-time-limit", "0.1")
    assert list(schemes) == ["GPR", "LR", "NBR", "CSONBR", "PooledNBR"]
    assert re.search(r"^LR +5\.86 ", text, re.MULTILINE)
    assert "10-fold cross-validation, seed 1" in text
    assert "=== Model: CSONBR, refitted on all 93 rows ===" in text
    assert "10 artificial rows" in text
    assert f"90% intervals cover {schemes['PooledNBR']['coverage']:.1%}" in text
    assert schemes["PooledNBR"]["width"] > 0


def test_ordered_rows_reach_the_model_in_their_order(evaluate):
    words = ["-schemes", "PooledNBR", "-split-percentage", "66", "-preserve-order", "-ordered", "-p", "0"]
    _, schemes = evaluate(AUTO93, *words)
    X, y = read_dataset(AUTO93).xy()
    errors = PooledNBRegressor(ordered=True).fit(X[:61], y[:61]).predict(X[61:]) - y[61:]
    assert schemes["PooledNBR"]["rmse"] == pytest.approx(np.sqrt(np.mean(errors**2)))


def test_folds_are_pooled_and_tested_with_the_correction(evaluate):
    text, schemes = evaluate(AUTO93, "-schemes", "NBR,CSONBR", "-x", "4", "-s", "5", "-S", "3", *QUICK)
    X, y = read_dataset(AUTO93).xy()
    errors = {}
    for name, model in {
        "NBR": NBRegressor(),
        "CSONBR": CSONBRegressor(max_iter=5, swarm_size=10, random_state=3),
    }.items():
        folds = [
            model.fit(X.iloc[train], y.iloc[train]).predict(X.iloc[test]) - y.iloc[test]
            for train, test in cross_validation(93, 4, 5)
        ]
        assert schemes[name]["rmse"] == pytest.approx(np.sqrt(np.mean(np.concatenate(folds) ** 2)))
        errors[name] = np.array([np.sqrt(np.mean(fold**2)) for fold in folds])
    differences = errors["NBR"] - errors["CSONBR"]
    t = differences.mean() / np.sqrt((1 / 4 + 1 / 3) * differences.var(ddof=1))
    assert schemes["NBR"]["p_value"] == pytest.approx(2 * stats.t.sf(abs(t), 3))
    assert f"(p = {schemes['NBR']['p_value']:.3f})" in text


@pytest.mark.slow
def test_clear_differences_are_called_better_and_worse(evaluate):
    text, _ = evaluate("peak", "-schemes", "GPR,LR,NBR", "-x", "5")
    assert re.search(r"^GPR .* better \(p", text, re.MULTILINE)
    assert re.search(r"^LR .* worse \(p", text, re.MULTILINE)


def test_the_papers_protocol_reports_runs_one_by_one(evaluate):
    text, schemes = evaluate(
        AUTO93, "-paper", "-schemes", "NBR,CSONBR", *QUICK, "-S", "-2", "-d", "model.json"
    )
    train, test = paper_split(93)
    X, y = read_dataset(AUTO93).xy()
    models = [
        CSONBRegressor(max_iter=5, swarm_size=10, random_state=seed, robust=False) for seed in range(-2, 8)
    ]
    errors = [
        np.sqrt(np.mean((m.fit(X.iloc[train], y.iloc[train]).predict(X.iloc[test]) - y.iloc[test]) ** 2))
        for m in models
    ]
    assert [run["rmse"] for run in schemes["CSONBR"]["runs"]] == pytest.approx(errors)
    assert schemes["CSONBR"]["rmse"] == pytest.approx(np.mean(errors))
    p_value = stats.ttest_1samp(errors, schemes["NBR"]["rmse"], alternative="less").pvalue
    assert re.search(
        rf"{np.mean(errors):.2f} ± {np.std(errors, ddof=1):.2f} +{p_value:.4f} +{min(errors):.2f}", text
    )
    assert "optimistic" in text
    assert load_model("model.json").fitness_ == min(model.fitness_ for model in models)


@pytest.mark.slow
def test_without_paper_runs_compete_inside_one_fit(evaluate):
    text, schemes = evaluate(
        AUTO93, "-schemes", "LR,CSONBR", "-x", "2", "-runs", "3", *QUICK, "-d", "model.json"
    )
    X, y = read_dataset(AUTO93).xy()
    expected = CSONBRegressor(max_iter=5, swarm_size=10, n_runs=3).fit(X, y)
    np.testing.assert_array_equal(load_model("model.json").predict(X), expected.predict(X))
    assert len(schemes["CSONBR"]["runs"]) == 1
    assert "Saved CSONBR, refitted on all 93 rows, to model.json" in text


@pytest.mark.slow
@pytest.mark.parametrize("protocol", [["-x", "2"], ["-split-percentage", "66"]])
def test_slots_and_back_ends_change_nothing(evaluate, protocol):
    ways = [["-num-slots", "1"], ["-num-slots", "2"], ["-num-slots", "8"]]
    ways += [["-num-slots", "2", "-backend", "processes"]] if "-x" in protocol else []
    first, *others = (
        without_times(evaluate(AUTO93, "-schemes", "GPR,NBR,CSONBR", *protocol, *QUICK, *way)[1])
        for way in ways
    )
    assert all(other == first for other in others)


@pytest.mark.slow
def test_a_nominal_target_with_an_unsorted_and_an_unseen_class(evaluate):
    random = np.random.default_rng(0)
    rows = [(random.normal(2 * (k % 2)), random.normal(k % 2), "zm"[k % 2]) for k in range(80)]
    header = ["u real", "v real", "y {z,a,m}"]
    train, test = arff("train.arff", header, rows[:50]), arff("test.arff", header, [*rows[50:], (0, 0, "a")])
    text, schemes = evaluate(train, "-T", test, "-d", "model.json")
    assert list(schemes) == ["WekaNB", "Logistic", "PooledNB", "1NB", "NB", "MNB", "SNB"]
    X, y = read_dataset(test).xy()
    for name, options in {"SNB": {}, "1NB": {"method": "1nb"}, "MNB": {"method": "mnb"}}.items():
        model = SNBClassifier(**options).fit(*read_dataset(train).xy())
        loss = log_loss(y[:-1], model.predict_proba(X[:-1]), normalize=False) - np.log(1e-15)
        assert schemes[name]["log_loss"] == pytest.approx(loss / 31)
        assert schemes[name]["accuracy"] == pytest.approx(np.mean(model.predict(X) == y))
        assert schemes[name]["attributes_used"] == model.n_features_used_
    assert [sum(row) for row in schemes["SNB"]["confusion_matrix"]] == [15, 1, 15]
    assert "<-- classified as" in text
    assert evaluate("-l", "model.json", "-T", test)[1]["SNB"]["log_loss"] == schemes["SNB"]["log_loss"]


def test_a_saved_model_is_tested_on_columns_in_any_order(evaluate):
    _, fitted = evaluate(AUTO93, "-paper", "-schemes", "NBR", "-d", "model.json", "-save-split", "split")
    write_arff(read_dataset("split/test.arff").select(range(22, -1, -1)), "reversed.arff")
    text, loaded = evaluate("-l", "model.json", "reversed.arff")
    assert loaded["NBR"]["rmse"] == fitted["NBR"]["rmse"]
    assert loaded["NBR"]["rae"] is None
    assert "Relative absolute error" not in text


@pytest.mark.slow
def test_predictions_of_unlabelled_rows_carry_an_ignored_identifier(evaluate):
    Path("train.csv").write_text("name,x,y\n" + "".join(f"n{k},{k},{2 * k}\n" for k in range(20)))
    Path("new.csv").write_text("name,x,y\n007,3,\nbob,15,\n")
    text, _ = evaluate("train.csv", "-T", "new.csv", "-ignore", "name", "-schemes", "LR", "-p", "name")
    lines = [line.split() for line in text.splitlines()[-2:]]
    assert lines == [["1", "?", "6.000", "?", "1", "007"], ["2", "?", "30.000", "?", "2", "bob"]]


def test_each_fold_is_saved(evaluate):
    evaluate(AUTO93, "-schemes", "NBR", "-x", "3", "-save-split", "folds")
    data = read_dataset(AUTO93)
    for number, (train, test) in enumerate(cross_validation(93, 3, 1), 1):
        np.testing.assert_array_equal(
            read_dataset(f"folds/fold{number}-train.arff").values, data.values[train]
        )
        np.testing.assert_array_equal(read_dataset(f"folds/fold{number}-test.arff").values, data.values[test])


@pytest.mark.slow
def test_any_weka_class_as_a_scheme_and_as_the_base_learner(evaluate):
    words = ["-schemes", "weka.classifiers.lazy.IBk -K 3,CSONBR", "-W", "IBk -K 2", "-n", "6", *QUICK]
    text, schemes = evaluate(IRIS, "-split-percentage", "66", "-num-slots", "1", *words)
    assert re.search(
        rf"^IBk -K 3 +{schemes['weka.classifiers.lazy.IBk -K 3']['accuracy']:.2%}", text, re.MULTILINE
    )
    assert "6 artificial rows" in text
    assert "using 2 nearest" in text


@pytest.mark.slow
@pytest.mark.parametrize(("scale", "offset"), [(1e-12, 0), (1e12, 0), (1, 1e9), (0, 5)])
def test_odd_columns_and_sizes_give_sensible_errors(evaluate, scale, offset):
    x = np.random.default_rng(0).uniform(size=40)
    rows = [
        (value * scale + offset, 7, "?", f"l{k // 39}", value * scale + offset) for k, value in enumerate(x)
    ]
    data = arff("odd.arff", ["x real", "same real", "none real", "rare {l0,l1}", "y real"], rows)
    _, schemes = evaluate(data, "-x", "3", "-schemes", "GPR,NBR,CSONBR", "-I", "30", "-swarm-size", "20")
    assert all(scheme["rmse"] <= 0.5 * x.std() * scale for scheme in schemes.values())


def test_a_target_of_zeros_and_ones_gets_a_hint(capsys):
    data = arff("binary.arff", ["x real", "y real"], [(k % 5, k % 2) for k in range(12)])
    assert main(["evaluate", data, "-x", "2", "-schemes", "NBR"]) == 0
    assert "'y' holds only 0 and 1; -nominal makes it a class" in capsys.readouterr().err


def test_the_back_end_reaches_a_single_fit(evaluate, monkeypatch):
    back_ends, fit = [], CSONBRegressor.fit
    monkeypatch.setattr(CSONBRegressor, "fit", lambda m, *rows: back_ends.append(m.backend) or fit(m, *rows))
    words = ["-schemes", "CSONBR", "-paper", "-runs", "1", "-num-slots", "1", "-backend", "processes"]
    evaluate(AUTO93, *words, *QUICK)
    assert back_ends == ["processes"]


@pytest.mark.parametrize("command", ["evaluate", "experiment"])
def test_the_bar_moves_during_a_fit_and_ends_full(command):
    shares = []
    with progress.followed(shares.append):
        search = ["-I", "400", "-swarm-size", "10"]  # it reports every 50 iterations
        assert main([command, AUTO93, "-schemes", "NBR,CSONBR", "-x", "2", "-num-slots", "2", *search]) == 0
    bars = {"evaluate": 1, "experiment": 2}[command]  # the second is for reading
    assert sum(shares) == pytest.approx(bars)
    assert sum(0 < share < 0.1 for share in shares) >= 12


@pytest.mark.slow
def test_lr_is_left_out_by_default_where_it_would_take_hours(capsys):
    labels = ",".join(f"l{k}" for k in range(500))
    data = arff("wide.arff", [f"id {{{labels}}}", "y real"], [(f"l{k}", k % 7) for k in range(20)])
    assert main(["evaluate", data, "-x", "2", *QUICK, "-time-limit", "0.05"]) == 0
    output = capsys.readouterr()
    assert "LR is left out" in output.err
    assert "\nGPR " in output.out
    assert "\nLR " not in output.out


@pytest.mark.slow
@pytest.mark.parametrize(
    ("words", "message"),
    [
        ("", "name a data file"),
        ("auto93 -n 0", "-n must be a whole number"),
        ("auto93 -debug", "unknown option -debug"),
        ("auto93 -x 94", "auto93: too few rows: 94 folds"),
        ("auto93 -x 5 -split-percentage 66", "give only one"),
        ("auto93 -paper -x 5", "give only one"),
        ("auto93 -preserve-order", "needs a split"),
        ("auto93 -ordered -paper", "this test mode shuffles them"),
        ("auto93 -split-percentage 100", "between 0 and 100"),
        ("auto93 -split-percentage 1", "fewer than 2"),
        ("auto93 -schemes CSONB", "did you mean CSONBR?"),
        ("auto93 -schemes LR,", "empty name"),
        ("auto93 -schemes trees.J48", "J48 cannot use this data"),
        ("auto93 -schemes SNB", "SNB needs a nominal target"),
        ("iris -schemes LR,NBR", "LR needs a numeric target, but 'class' is nominal"),
        ("auto93 -W Nothing", "no classifier named 'Nothing'"),
        ("auto93 -schemes LR -d model.json", "LR is fitted by WEKA"),
        ("auto93 -json nowhere/out.json", "its folder does not exist"),
        ("auto93 -d same -json same", "also reads or writes"),
        ("fine.arff -x 2 -json fine.arff", "also reads or writes"),
        ("auto93 -save-split fine.arff", "cannot make the folder"),
        ("auto93 -p 99", "-p 99 is out of range"),
        ("infinite.arff -x 2", "infinit"),
        ("fine.arff -T infinite.arff", "infinite.arff"),
        ("fine.arff -T unlabelled.arff", "unlabelled.arff: no test row has a known target"),
        ("unlabelled.arff -x 2", "no row has a known value of the target 'y'"),
        ("fine.arff -x 2 -ignore x", "no numeric or nominal attribute"),
        ("unary.arff -x 2", "one class only"),
        ("broken.arff", "broken.arff, line 6"),
        ("auto93 -l fine.arff", "not a wekaplugin model"),
        ("auto93 -l model.json -x 3", "-x does not apply"),
    ],
)
def test_bad_input_gets_one_message_before_any_fit(capsys, monkeypatch, words, message):
    header, rows = ["x real", "y real"], [(k, k % 3) for k in range(6)]
    arff("fine.arff", header, rows)
    arff("infinite.arff", header, [*rows, ("Infinity", 1)])
    arff("unlabelled.arff", header, [(k, "?") for k in range(6)])
    arff("unary.arff", ["x real", "y {a,b}"], [(k, "a") for k in range(6)])
    arff("broken.arff", header, [(1, 2), (1, "two")])
    before = {path: path.read_bytes() for path in Path().iterdir()}
    monkeypatch.setattr(trials, "Trial", lambda *_: pytest.fail("a fit was made"))

    assert main(["evaluate", *words.split()]) == 2
    output = capsys.readouterr()
    (error,) = [line for line in output.err.splitlines() if not line.startswith("wekaplugin: notice")]
    assert message in error
    assert not output.out
    assert {path: path.read_bytes() for path in Path().iterdir()} == before


@pytest.mark.slow
@pytest.mark.skipif(os.name != "posix", reason="it sends Ctrl-C through a terminal's process group")
@pytest.mark.parametrize("backend", ["threads", "processes"])
def test_progress_shows_on_a_terminal_and_ctrl_c_leaves_nothing(evaluate, backend):
    import pty

    evaluate(AUTO93, "-schemes", "CSONBR", "-paper", "-runs", "1", *QUICK)  # fills the compiler's cache
    terminal, stderr = pty.openpty()
    words = [
        AUTO93,
        "-schemes",
        "LR,CSONBR",
        "-I",
        "10000000",
        "-num-slots",
        "2",
        "-backend",
        backend,
        "-d",
        "m",
    ]
    process = subprocess.Popen(
        [sys.executable, "-m", "wekaplugin.evaluate", *words],
        stderr=stderr, start_new_session=True, env=os.environ | {"TERM": "xterm"},
    )  # fmt: skip
    os.close(stderr)
    try:
        shown = b""
        while b"Evaluating" not in shown or (
            backend == "processes" and len(psutil.Process(process.pid).children()) < 2
        ):
            shown += os.read(terminal, 4096)
        time.sleep(1)
        children = psutil.Process(process.pid).children(recursive=True)
        os.killpg(process.pid, signal.SIGINT)
        while b"wekaplugin: interrupted" not in shown:
            shown += os.read(terminal, 4096)
        assert process.wait(60) == 130
    finally:
        process.kill()
        os.close(terminal)
    assert b"Traceback" not in shown
    assert all(child.status() == psutil.STATUS_ZOMBIE for child in psutil.wait_procs(children, 10)[1])
    assert not Path("m").exists()
