"""Options that say how rows are held out, and what is written afterwards. The meanings are WEKA's."""

from dataclasses import replace

from wekaplugin.options.common import SLOTS
from wekaplugin.options.data import GROUP
from wekaplugin.options.decisions import COST_MATRIX, POSITIVE, THRESHOLD
from wekaplugin.options.measures import COMPARE
from wekaplugin.options.option import Option

FOLDS = Option("-x", "folds", int, 10, "Folds of the cross-validation.", low=2)
REPEATS = Option(
    "-repeats", "repeats", int, None,
    "Repeat the cross-validation with the next seeds, and give 95% confidence intervals.", low=1, high=1000,
)  # fmt: skip
SPLIT_SEED = Option(
    "-s", "split_seed", int, 1, "Seed of the shuffle before folds or a split.", low=-(2**63), high=2**63 - 1
)
SPLIT_PERCENTAGE = Option(
    "-split-percentage", "split_percentage", float, None, "Train on this share; test on the rest.",
    low=0, high=100, metavar="PERCENT",
)  # fmt: skip
PRESERVE_ORDER = Option("-preserve-order", "preserve_order", bool, False, "Do not shuffle before a split.")
PAPER = Option(
    "-paper", "paper", bool, False,
    "The protocol of Mayo and Frank: a third of the rows held out (-s 42), and ten runs reported one by one.",
)  # fmt: skip

SCHEMES = Option(
    "-schemes", "schemes", str, None,
    'What to compare. {} Also any WEKA class with its options, such as "LR,lazy.IBk -K 3".',
    metavar="A,B",
)  # fmt: skip
FEATURE = Option(
    "-feature", "feature", str, None, "The scheme to show, save, and test the others against.", metavar="NAME"
)
ALL_SLOTS = replace(SLOTS, default=0)
SCHEDULER = Option(
    "-scheduler", "scheduler", str, None, "Run on a Dask cluster, such as tcp://host:8786.", metavar="ADDRESS"
)

COST_FILE = Option(
    "-m", "cost_file", str, None, "Report costs by WEKA's cost matrix in this file.", metavar="FILE"
)
MIN_COST = Option("-min-cost", "min_cost", bool, False, "Predict the class of least expected cost under -m.")

JSON = Option("-json", "json", str, None, "Write the results at full precision.", metavar="FILE")
REPORT = Option("-report", "report", str, None, "Write a self-contained HTML report.", metavar="FILE")
SAVE_MODEL = Option("-d", "save_model", str, None, "Save the model.", metavar="FILE")
LOAD_MODEL = Option("-l", "load_model", str, None, "Test a saved model instead of fitting.", metavar="FILE")
PREDICTIONS = Option(
    "-p", "predictions", str, None, "Print the predictions, with these attributes (0 for none).",
    metavar="RANGE",
)  # fmt: skip
SAVE_SPLIT = Option(
    "-save-split", "save_split", str, None, "Write the training and test rows as ARFF files.", metavar="DIR"
)

PROTOCOL_OPTIONS = (FOLDS, REPEATS, SPLIT_PERCENTAGE, PRESERVE_ORDER, SPLIT_SEED, PAPER, GROUP)
JUDGING_OPTIONS = (COMPARE, POSITIVE, THRESHOLD, COST_FILE, MIN_COST, COST_MATRIX)
