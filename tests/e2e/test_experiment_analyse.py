"""The Analyse tab of WEKA's real Experimenter, on a virtual display. As a script, this file drives it."""

import csv
import os
import re
import subprocess
import sys

from jpype import JClass

from tests.e2e.explorer_driver import click, on_swing_thread, showing
from tests.e2e.weka_tools import start_plain_weka, wait_until
from wekaplugin.cli.main import main


def test_the_analyse_tab_tests_our_results(screen, tmp_path):
    words = ["peak.arff", "veteran.arff", "-schemes", "NBR,CSONBR", "-n", "2,3", "-I", "2", "-x", "3"]
    assert main(["experiment", *words, "-o", str(tmp_path)]) == 0
    driver = [sys.executable, __file__, tmp_path / "results.arff"]
    text = subprocess.run(driver, capture_output=True, text=True, timeout=300, check=True).stdout

    assert re.search(r"Analysing: +Root_relative_squared_error\nDatasets: +2\nResultsets: +3\n", text)
    with (tmp_path / "results-runs.csv").open() as stream:
        ours = [100 * float(row["rrse"]) for row in csv.DictReader(stream) if row["dataset"] == "peak"]
    shown = re.findall(r"\d+\.\d+", re.search(r"^peak .*", text, re.MULTILINE)[0])
    assert all(abs(float(mean) - pooled) < 2 for mean, pooled in zip(shown, ours, strict=True))


def perform_test(path):
    start_plain_weka("-XX:TieredStopAtLevel=1")
    panel, window = JClass("weka.gui.experiment.ResultsPanel")(), JClass("javax.swing.JFrame")()
    window.add(panel)
    window.setSize(1000, 700)
    window.setVisible(True)
    rows = JClass("weka.core.converters.ConverterUtils$DataSource").read(path)
    on_swing_thread(lambda: panel.setInstances(rows))
    click("Perform test")
    return wait_until(next(showing("javax.swing.JTextArea", panel)).getText)


if __name__ == "__main__":
    try:
        print(perform_test(sys.argv[1]), flush=True)
    except BaseException:
        sys.excepthook(*sys.exc_info())
        os._exit(1)
    os._exit(0)  # Swing's threads would keep the JVM alive
