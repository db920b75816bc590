import warnings

import numpy as np
import pandas as pd
import pytest
import sklearn
from sklearn.model_selection import GroupKFold, cross_validate

from wekaplugin import DataWarning, PooledNBClassifier, PooledNBRegressor
from wekaplugin.cli.main import main


def loans():
    rng = np.random.default_rng(0)
    X = pd.DataFrame({"debt": rng.normal(size=400)})
    return X, np.where(X["debt"] + rng.normal(size=400) > 0, "bad", "good")


def test_a_constraint_that_the_data_contradict_is_named_with_its_class():
    with pytest.warns(DataWarning, match="probability of 'good' may only rise with 'debt'"):
        PooledNBClassifier(increasing="debt", max_steps=4).fit(*loans())
    with warnings.catch_warnings(action="error"):
        PooledNBClassifier(increasing="debt", positive="bad").fit(*loans())


def test_routed_groups_reach_the_fit():
    rng, groups = np.random.default_rng(0), np.repeat(np.arange(30), 8)
    X, y = rng.normal(size=(30, 2))[groups], rng.normal(size=30)[groups] + rng.normal(0, 0.1, 240)
    with sklearn.config_context(enable_metadata_routing=True):
        found = cross_validate(
            PooledNBRegressor(),
            X,
            y,
            cv=GroupKFold(2),
            params={"groups": groups},
            return_estimator=True,
            return_indices=True,
        )
    rows = found["indices"]["train"][0]
    alone = PooledNBRegressor().fit(X[rows], y[rows], groups=groups[rows])
    assert found["estimator"][0].predict_interval(X).tolist() == alone.predict_interval(X).tolist()


def test_poolednb_is_featured_before_nb_and_the_output_says_so(capsys):
    assert main(["evaluate", "iris.arff", "-schemes", "PooledNB,NB", "-x", "2"]) == 0
    assert "PooledNB is featured" in capsys.readouterr().out
