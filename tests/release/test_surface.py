"""Whatever a release offered is still offered. The files beside this one are never regenerated."""

from pathlib import Path

import pytest

from tests.release import surface

CHANGED_ON_PURPOSE = {
    # Ten rows are still the default, except for more than three classes, which they cannot serve.
    "CSONBClassifier argument 0: n_surrogates = 10",
    "CSONBClassifier.n_surrogates",
    "evaluate -n by default 10",
    "experiment -n by default 10",
    "weka.classifiers.meta.CSONBR -n by default 10",
    # See the changelog.
    "CSONBRegressor argument 16: calibrate = False",
    "NBRegressor argument 2: calibrate = False",
    *(f"{name}Regressor.posterior_" for name in ("NB", "CSONB", "PooledNB")),
    *(
        f"PooledNBRegressor.explain_local().{name}"
        for name in ("evidence", "rows[log_prior]", "rows[normaliser]")
    ),
}


@pytest.mark.parametrize("part", ["python", "flags", "files", pytest.param("weka", marks=pytest.mark.slow)])
def test_every_released_name_remains(part):
    records = list(Path(__file__).parent.glob(f"*/{part}.txt"))
    released = {line for record in records for line in record.read_text().splitlines()}
    assert released
    assert sorted(released - CHANGED_ON_PURPOSE - set(surface.lines(part))) == []
