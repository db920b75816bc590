"""Reads the file, and hands it to the Explorer."""

from wekaplugin.bridge.client.explorer import check_display, open_explorer
from wekaplugin.cli.explorer.command import ExplorerRequest
from wekaplugin.cli.shared.data_input import load


def run(request: ExplorerRequest) -> None:
    data = None
    if request.data_file is not None:
        loaded = load(request.reading, request.data_file)
        others = [j for j in range(len(loaded.train.attributes)) if j not in loaded.targets]
        data = loaded.train.select([*others, *loaded.targets])
    check_display()
    open_explorer(data)
