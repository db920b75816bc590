import subprocess
import sys

import pytest

from wekaplugin.cli.starting import postponing


@pytest.fixture
def heavy(tmp_path, monkeypatch):
    """A package whose submodule notes in `loaded` that it has run."""
    (tmp_path / "outer").mkdir()
    (tmp_path / "outer" / "__init__.py").write_text("loaded = []\n")
    (tmp_path / "outer" / "heavy.py").write_text("import outer\nouter.loaded.append(1)\nanswer = 42\n")
    monkeypatch.syspath_prepend(tmp_path)
    yield "outer.heavy"
    for name in ("outer", "outer.heavy"):
        sys.modules.pop(name, None)


def test_a_postponed_module_loads_once_it_is_used(heavy):
    with postponing(heavy):
        import outer.heavy

        assert outer.loaded == []
        from outer.heavy import answer
    assert (answer, outer.heavy.answer, outer.loaded) == (42, 42, [1])


def test_a_stand_in_that_was_kept_still_works(heavy):
    with postponing(heavy):
        from outer import heavy as kept
        from outer import loaded
    assert heavy not in sys.modules
    assert (kept.answer, loaded) == (42, [1])


def test_scikit_learn_can_still_use_scipy_stats_after_a_command_that_did_not():
    script = (
        "import sys; from wekaplugin.cli.main import main\n"
        "main('evaluate peak.arff -schemes NBR -x 2'.split())\n"
        "assert 'scipy.stats' not in sys.modules\n"
        "from sklearn.neighbors import KNeighborsClassifier\n"
        "assert KNeighborsClassifier(1).fit([[0], [1]], [4, 5]).predict([[1]]) == [5]\n"
    )
    subprocess.run([sys.executable, "-c", script], check=True, capture_output=True)
