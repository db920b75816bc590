"""Options of CSO-NBR. On up to 1,000 rows, the defaults are the paper's."""

from wekaplugin.options.common import BACKEND, RUNS, SEED, SLOTS, TIME_LIMIT
from wekaplugin.options.option import Option
from wekaplugin.schemes.nbr.options import CALIBRATE, PREDICTION, ROBUST

SURROGATES = Option(
    "-n", "n_surrogates", int, None,
    "Artificial rows to evolve: 10 unless given, or 3 for each class if that is more; auto chooses.",
    low=1, high=1000, choices=("auto",), weka_name="numSurrogates",
)  # fmt: skip
PHI = Option("-phi", "phi", float, 0.1, "How strongly the swarm's mean attracts a loser.", low=0, high=10)
SWARM_SIZE = Option(
    "-swarm-size", "swarm_size", int, 100, "Particles in the swarm.", low=2, high=100_000, sets_effort=True
)
ITERATIONS = Option(
    "-I", "max_iter", int, 1000, "Iterations of the search.",
    low=0, high=10**9, weka_name="numIterations", sets_effort=True,
)  # fmt: skip
OPTIMIZER = Option(
    "-optimizer", "optimizer", str, "cso", "Competitive or standard particle swarm.", choices=("cso", "spso")
)
SAMPLE_SIZE = Option(
    "-sample-size", "sample_size", int, 20_000,
    "Compute fitness on at most this many rows; 0 means all. Finalists are judged on all.", low=0,
)  # fmt: skip
BATCH_ROWS = Option(
    "-batch-rows", "batch_rows", int, "auto",
    "Judge a longer table on changing batches, which grow to this many rows; 0 means all rows.",
    low=0, high=10**9, choices=("auto",), sets_effort=True,
)  # fmt: skip

BOUNDED = Option(
    "-bounded", "bounded", bool, False,
    "Keep the artificial rows within the training ranges, and whole numbers whole.",
)  # fmt: skip

SEARCH_OPTIONS = (
    SURROGATES, PHI, SWARM_SIZE, ITERATIONS, RUNS, OPTIMIZER, SAMPLE_SIZE, BATCH_ROWS, BOUNDED, TIME_LIMIT,
    SEED, SLOTS, BACKEND,
)  # fmt: skip
CSO_OPTIONS = (*SEARCH_OPTIONS, PREDICTION, CALIBRATE, ROBUST)
