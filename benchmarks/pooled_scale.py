"""PooledNBR's wall time and test RMSE on Friedman's first problem, whose noise has an RMSE of 1.

python benchmarks/pooled_scale.py

Five attributes matter, and the rest are noise.
"""

import time

from sklearn.datasets import make_friedman1
from sklearn.metrics import root_mean_squared_error

from wekaplugin import PooledNBRegressor

CASES = [
    (1_000, 20, {}),
    (10_000, 20, {}),
    (10_000, 20, {"n_jobs": 2}),
    (200_000, 20, {}),
    (200_000, 20, {"time_limit": 2}),
    (500, 5_000, {}),
]

if __name__ == "__main__":
    PooledNBRegressor().fit(*make_friedman1(50, random_state=0))  # loads the compiled code
    print(f"{'rows':>8} {'attributes':>10} {'seconds':>8} {'RMSE':>6} {'terms':>6}  options")
    for rows, attributes, options in CASES:
        X, y = make_friedman1(rows + 2000, attributes, noise=1, random_state=1)
        started = time.perf_counter()
        model = PooledNBRegressor(**options).fit(X[:rows], y[:rows])
        seconds = time.perf_counter() - started
        error = root_mean_squared_error(y[rows:], model.predict(X[rows:]))
        terms = len(model.posterior_.used)
        print(
            f"{rows:8,} {attributes:10,} {seconds:8.1f} {error:6.2f} {terms:6}  {options or ''}", flush=True
        )
