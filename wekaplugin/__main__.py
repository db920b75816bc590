"""``python -m wekaplugin COMMAND``."""

import sys

from wekaplugin.cli.main import main

if __name__ == "__main__":
    sys.exit(main())
