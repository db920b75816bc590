import numpy as np
import pandas as pd

from wekaplugin import PooledNBRegressor


def test_a_flag_reads_0_and_1_and_a_small_rate_keeps_two_digits():
    rng = np.random.default_rng(0)
    X = pd.DataFrame({"smoker": rng.integers(2, size=6000), "size": rng.uniform(0, 3, 6000)})
    y = rng.poisson(0.03 * np.exp(X["smoker"] + 1.5 * X["size"])).astype(float)
    card = PooledNBRegressor(max_steps=4).fit(X, y).score_card()
    (flag,) = (table for table in card.terms if table.header[0] == "smoker")
    assert [row[0] for row in flag.rows] == ["0", "1"]
    least = card.meaning.rows[0][1]
    assert float(least) < 0.1
    assert len(least.lstrip("0.")) >= 2
