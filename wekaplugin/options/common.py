"""Options that several schemes share, or that the commands read too."""

from wekaplugin.options.option import Option

SEED = Option(
    "-S", "random_state", int, 1, "Seed of the scheme's random choices.", optional=True, weka_name="seed"
)
SLOTS = Option(
    "-num-slots", "n_jobs", int, 1, "Cores to use; 0 means all. The result is the same.",
    low=-1024, high=1024, optional=True, weka_name="numExecutionSlots",
)  # fmt: skip
BACKEND = Option(
    "-backend", "backend", str, "threads", "What the slots are. The result is the same.",
    choices=("threads", "processes"),
)  # fmt: skip
TIME_LIMIT = Option(
    "-time-limit", "time_limit", float, None, "Seconds after which a fit settles for its best so far.",
    low=0.001, metavar="SECONDS", sets_effort=True,
)  # fmt: skip
MAX_FEATURES = Option(
    "-N", "max_features", int, None, "Use at most this many attributes.", low=1, weka_name="maxAttributes"
)
RUNS = Option(
    "-runs", "n_runs", int, 1, "Searches; the best training fitness wins.",
    low=1, high=10_000, weka_name="numRuns",
)  # fmt: skip
ORDERED = Option(
    "-ordered", "ordered", bool, False,
    "The rows are in order of time or subject, and the model is for later times or new subjects.",
)  # fmt: skip
BASE_LEARNER = Option(
    "-W", "base_learner", str, None,
    'A WEKA class for CSONBR to train in place of NBR, such as "lazy.IBk -K 3". It is far slower.',
    metavar="CLASS",
)  # fmt: skip
