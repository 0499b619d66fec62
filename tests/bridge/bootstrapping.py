"""The page's part in a bootstrap."""

import numpy as np


def bootstrap_in_ranges(pages, state, resamples):
    """Deal ranges of ten resamples to `pages`, the last range first, and have the first page sum them up."""
    request = {"state": state, "resamples": resamples}
    ranges = []
    for turn, first in enumerate(reversed(range(0, resamples, 10))):
        ranges.insert(0, pages[turn % len(pages)].ask("bootstrap.refit", first=first, count=10, **request))
    return pages[0].ask(
        "bootstrap.summarize",
        numbers=memoryview(np.concatenate([it["numbers"] for it in ranges]).tobytes()),
        stayed=memoryview(sum(it["stayed"] for it in ranges).tobytes()),
        unfinished=sum(it["unfinished"] for it in ranges),
        **request,
    )
