"""The example notebook, in a real kernel."""

import re

import pytest

from tests.places import ROOT

nbclient = pytest.importorskip("nbclient")


def test_fitted_models_show_themselves_with_no_script_or_network(tmp_path):
    import nbformat

    notebook = nbformat.read(ROOT / "docs" / "example.ipynb", 4)
    nbclient.NotebookClient(notebook, timeout=200, resources={"metadata": {"path": tmp_path}}).execute()
    outputs = (each.get("data", {}) for cell in notebook.cells for each in cell.get("outputs", ()))
    curves, card, bayes = (x["text/html"] for x in outputs if 'class="wekaplugin"' in x.get("text/html", ""))
    assert "<svg" in curves and "Pairs" in curves and "<svg" in bayes
    assert "Score card" in card and "<table" in card
    for page in (curves, card, bayes):
        assert not re.search(r"<script|(src|href)=.(?!#|data:)", page)
        selectors = re.findall(
            r"(?m)^ *([^@{}\n ][^{}\n]*) \{", page[: page.index("</style>")].partition("<style>")[2]
        )
        assert selectors and all(
            each.startswith(".wekaplugin") for own in selectors for each in own.split(", ")
        )
