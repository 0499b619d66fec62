"""`python -m em_core.cli` is `em-lab`."""

import sys

from em_core.cli.main import main

sys.exit(main())
