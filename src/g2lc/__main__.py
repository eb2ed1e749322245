"""`python -m g2lc`."""

import sys

from g2lc.cli.main import main

if __name__ == "__main__":
    sys.exit(main())
