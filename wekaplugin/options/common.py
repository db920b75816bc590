"""Options that several schemes share."""

from wekaplugin.options.option import Option

SEED = Option("-S", "random_state", int, 1, "Seed of the scheme's random choices.", optional=True)
SLOTS = Option(
    "-num-slots", "n_jobs", int, 1, "Cores to use; 0 means all. The result is the same.",
    low=-1024, high=1024, optional=True,
)  # fmt: skip
BACKEND = Option(
    "-backend", "backend", str, "threads", "What the slots are. The result is the same.",
    choices=("threads", "processes"),
)  # fmt: skip
TIME_LIMIT = Option(
    "-time-limit", "time_limit", float, None, "Seconds after which a fit settles for its best so far.",
    low=0.001, metavar="SECONDS",
)  # fmt: skip
MAX_FEATURES = Option("-N", "max_features", int, None, "Use at most this many attributes.", low=1)
