"""The options of NBR."""

from wekaplugin.options.option import Option

PREDICTION = Option(
    "-prediction", "prediction", str, "mode", "The point of the posterior that is predicted.",
    choices=("mode", "mean"),
)  # fmt: skip
CALIBRATE = Option(
    "-calibrate", "calibrate", bool, True, "Calibrate the intervals on held-out training rows.",
)  # fmt: skip
ROBUST = Option(
    "-robust", "robust", bool, True,
    "Leave out identifiers and codes for an unknown target, and pull far values in. The papers do not.",
)  # fmt: skip
EXACT_ROWS = Option(
    "-exact-rows", "exact_rows", int, 500,
    "Snap a longer table's values to a fine lattice, which keeps the cost linear in the rows.",
    low=0, high=10**9,
)  # fmt: skip

NBR_OPTIONS = (PREDICTION, CALIBRATE, ROBUST, EXACT_ROWS)
