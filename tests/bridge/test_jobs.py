"""The worker's answers, with no JVM."""

import warnings

import numpy as np
import pytest

from wekaplugin.bridge.worker import jobs
from wekaplugin.errors import OptionError


@pytest.fixture
def ask(monkeypatch):
    monkeypatch.setattr(jobs, "_CACHED_BYTES", jobs._BYTES_PER_MODEL)  # too small for any model
    with warnings.catch_warnings():
        worker = jobs.Jobs()
        yield lambda *request: worker.run(list(request), None)


def table(seed):
    cells = [np.array([8, 2]), np.random.default_rng(seed).random(16)]
    return [[["x", "numeric", []], ["y", "numeric", []]], np.array([1]), cells, np.ones(8)]


def test_an_unknown_scheme_is_an_error(ask):
    with pytest.raises(OptionError, match="unknown scheme 'J48'"):
        ask("fit", "J48", [], table(1))


def test_the_last_model_stays_and_a_dropped_one_can_be_sent_again(ask):
    _, first, text, *_ = ask("fit", "NBR", [], table(1))
    described = ask("describe", first)
    assert described[0] == "done"
    ask("fit", "NBR", [], table(2))
    assert ask("describe", first) == ["unknown model"]
    assert ask("describe", first, [text, table(1)]) == described
