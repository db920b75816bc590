"""Options of PooledNBR. None of them needs tuning."""

from wekaplugin.options.common import MAX_FEATURES, ORDERED, SEED, SLOTS, TIME_LIMIT

POOLED_OPTIONS = (TIME_LIMIT, MAX_FEATURES, ORDERED, SEED, SLOTS)
