"""The lab's tabs and dialogs, as its catalogue lists them."""

import json
import subprocess
from dataclasses import dataclass
from typing import Literal

from bundling.stages import ROOT
from bundling.tools import node

CATALOGUE = ROOT / "web" / "shell" / "catalogue.js"
PRINT_CATALOGUE = """
const { TABS, DIALOGS } = await import(process.argv[1]);
const tabs = TABS.map(({ id, label }) => ["tab", id, label]);
const dialogs = Object.entries(DIALOGS).map(([id, { label }]) => ["dialog", id, label]);
console.log(JSON.stringify([...tabs, ...dialogs]));
"""


@dataclass(frozen=True)
class Panel:
    kind: Literal["tab", "dialog"]
    id: str
    label: str


def list_panels() -> list[Panel]:
    """Read the catalogue. It imports web/generated, so the site must have been built."""
    command = [str(node()), "--input-type=module", "--eval", PRINT_CATALOGUE, CATALOGUE.as_uri()]
    listed = subprocess.run(command, stdout=subprocess.PIPE, check=True).stdout
    return [Panel(*entry) for entry in json.loads(listed)]
