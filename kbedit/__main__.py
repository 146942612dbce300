"""`python -m kbedit` is the same as `kbedit`."""

import sys

from kbedit.cli.main import main

if __name__ == "__main__":
    sys.exit(main())
