"""`python -m forebay`, which is the `forebay` command."""

import sys

from ._cli import main

sys.exit(main())
