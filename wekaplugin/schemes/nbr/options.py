"""The option of NBR."""

from wekaplugin.options.option import Option

PREDICTION = Option(
    "-prediction", "prediction", str, "mode", "The point of the posterior that is predicted.",
    choices=("mode", "mean"),
)  # fmt: skip

NBR_OPTIONS = (PREDICTION,)
