import pytest

from wekaplugin.cli.shared.parser import Command
from wekaplugin.errors import OptionError
from wekaplugin.options.common import SEED
from wekaplugin.options.option import Option
from wekaplugin.schemes.cso.options import PHI, SURROGATES

SAVE = Option("-d", "save", str, None, "Save the model.")
QUIET = Option("-quiet", "quiet", bool, False, "Say less.")
COMMAND = Command(
    "try", "FILE", "Tries.", {"Options": (SAVE, QUIET, SEED, PHI, SURROGATES)}, lists=(SURROGATES,)
)


def test_values_lists_switches_and_files():
    arguments = COMMAND.parse(["a.arff", "-S", "-5", "-quiet", "-n", "3,auto", "b.arff"])
    assert arguments.files == ("a.arff", "b.arff")
    assert [arguments[option] for option in (SEED, QUIET, SURROGATES, PHI)] == [-5, True, [3, "auto"], 0.1]
    assert arguments.keywords([SEED, PHI]) == {"random_state": -5}


@pytest.mark.parametrize(
    ("line", "message"),
    [
        ("-debug", "unknown option -debug"),
        ("-ph 1", "did you mean -phi"),
        ("-s 1", "unknown option -s"),
        ("-d", "-d needs a value"),
        ("-d -quiet", "-d needs a value"),
        ("-phi 1 -phi 2", "given twice"),
        ("-phi nan", "-phi must be a number from 0 to 10, not 'nan'"),
        ("-n 3,0", "-n must be a whole number from 1 to 1,000 or auto, not '0'"),
    ],
)
def test_bad_lines_are_named(line, message):
    with pytest.raises(OptionError, match=message):
        COMMAND.parse(line.split())
