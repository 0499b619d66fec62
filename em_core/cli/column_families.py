"""How --family gives a family for each column: income=log-normal,region=categorical."""

import re
from argparse import ArgumentTypeError

from em_core.messages import Message, Template

COLUMN_FAMILIES_HELP = (
    "auto takes text as categories and numbers as Gaussian. COLUMN=FAMILY,... gives some columns their own, and the "
    "rest auto. '0 or gamma' is that value, or else the family."
)
# A name may hold commas, and a family's never does.
PAIR = re.compile(r"\s*([^=]+?)\s*=([^=,]+)(?:,|$)")

BAD_PAIRS = Template("write COLUMN=FAMILY between commas, each column once, as in income=log-normal,zone=categorical")


def read_column_families(text: str) -> dict[str, str]:
    pairs = PAIR.findall(text)
    families = {column.strip('"'): " ".join(family.lower().split()) for column, family in pairs}
    if PAIR.sub("", text).strip() or len(families) < len(pairs):
        raise ArgumentTypeError(str(Message(BAD_PAIRS)))
    return families
