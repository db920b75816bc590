"""``python -m wekaplugin.select FILE``."""

import sys

from wekaplugin.cli.main import main

if __name__ == "__main__":
    sys.exit(main(["select", *sys.argv[1:]]))
