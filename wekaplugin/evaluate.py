"""``python -m wekaplugin.evaluate FILE``."""

import sys

from wekaplugin.cli.main import main

if __name__ == "__main__":
    sys.exit(main(["evaluate", *sys.argv[1:]]))
