"""The script that a notebook's page runs. A wheel holds it, and a clone builds it on first use."""

import json
import subprocess
import sys
import warnings
from functools import cache
from pathlib import Path

from em_core.messages import Message, Template

PACKAGED_SCRIPT = Path(__file__).with_name("lab.js")
CLONE = Path(__file__).parents[2]

NO_SCRIPT = Template("The lab cannot be shown, because its script could not be built from this clone. {cause}")


@cache
def script() -> str:
    """If it cannot be built, the lab still works from Python, and its place in the page says why it is not shown."""
    if PACKAGED_SCRIPT.exists():
        return PACKAGED_SCRIPT.read_text("utf-8")
    built = subprocess.run([sys.executable, "-m", "bundling.notebook"], cwd=CLONE, capture_output=True)
    if not built.returncode:
        return built.stdout.decode()
    message = str(Message(NO_SCRIPT, cause=built.stderr.decode(errors="replace").strip()[-2000:]))
    warnings.warn(message, stacklevel=3)
    return f"export default {{ render({{ el }}) {{ el.textContent = {json.dumps(message)}; }} }};\n"
