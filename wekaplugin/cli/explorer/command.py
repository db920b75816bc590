"""``wekaplugin explorer``: open WEKA's Explorer with our schemes in it."""

from wekaplugin.cli.shared.data_options import CLASS, READING_OPTIONS, TRAIN
from wekaplugin.cli.shared.parser import Arguments, Command

COMMAND = Command(
    "explorer",
    "[FILE] [options]",
    "Open WEKA's Explorer with our schemes in it. It needs no Java or WEKA of your own, and installs "
    "nothing. The column of -c is moved to the end, where the Explorer looks for the class.",
    {"Data": (TRAIN, CLASS, *READING_OPTIONS)},
)


def run(arguments: Arguments) -> None:
    from wekaplugin.bridge.client.explorer import check_display, open_explorer
    from wekaplugin.cli.shared.data_input import load

    data = None
    if arguments.words:
        loaded = load(arguments)
        others = [j for j in range(len(loaded.train.attributes)) if j not in loaded.targets]
        data = loaded.train.select([*others, *loaded.targets])
    check_display()
    open_explorer(data)
