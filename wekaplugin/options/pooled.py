"""Options of PooledNBR. None of them needs tuning."""

from wekaplugin.options.common import MAX_FEATURES, SEED, SLOTS, TIME_LIMIT
from wekaplugin.options.option import Option

ORDERED = Option(
    "-ordered", "ordered", bool, False,
    "The rows are in order of time or subject, and the model is for later times or new subjects.",
)  # fmt: skip

POOLED_OPTIONS = (TIME_LIMIT, MAX_FEATURES, ORDERED, SEED, SLOTS)
