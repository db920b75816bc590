"""The options of NBR."""

from wekaplugin.options.option import Option

PREDICTION = Option(
    "-prediction", "prediction", str, "mode", "The point of the posterior that is predicted.",
    choices=("mode", "mean"),
)  # fmt: skip
CALIBRATE = Option(
    "-calibrate", "calibrate", bool, False,
    "Calibrate the intervals on held-out training rows. It takes up to four more fits.",
)  # fmt: skip
EXACT_ROWS = Option(
    "-exact-rows", "exact_rows", int, 500,
    "Snap a longer table's values to a fine lattice, which keeps the cost linear in the rows.",
    low=0, high=10**9,
)  # fmt: skip

NBR_OPTIONS = (PREDICTION, CALIBRATE, EXACT_ROWS)
