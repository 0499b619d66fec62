"""Python runs this first of all. Start-up makes little garbage, so looking for it then is wasted time."""

import gc

gc.disable()
