"""`python -m headlint`."""

import os
import sys

if __name__ == "__main__":
    # `-m` puts the working directory first, where the checked project's own `json.py` would be found.
    if sys.path[0] == os.getcwd():
        del sys.path[0]

    from headlint.cli import main

    sys.exit(main())
