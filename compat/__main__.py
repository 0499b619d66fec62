"""`python -m compat [PYTEST ARGUMENTS]`: the recipes, the packages and the main jobs, in Firefox and WebKitGTK.

docs/development.md lists the programs that this needs. Its Python packages go into an environment of their own.
"""

import subprocess
import sys
from pathlib import Path

from bundling.pip_settings import pip_environment

ROOT = Path(__file__).resolve().parent.parent
WORK = ROOT / ".build" / "compat"


def main(arguments: list[str]) -> int:
    python = WORK / "environment" / "bin" / "python"
    steps: list[list[str | Path]] = [
        [python, "-m", "pip", "install", "--quiet", "--requirement", ROOT / "compat" / "requirements.txt"],
        [sys.executable, ROOT / "build.py", "site", WORK / "site"],
        [sys.executable, ROOT / "build.py", "site", "--runtime-only", WORK / "runtime"],
        [python, "-m", "pytest", "-v", ROOT / "compat", f"--ignore={ROOT}/compat/notebooks", *arguments],
    ]
    if not python.exists():
        steps.insert(0, [sys.executable, "-m", "venv", WORK / "environment"])
    # Selenium would otherwise look for drivers on the web, and report its use.
    environment = pip_environment(sys.executable, "install") | {"SE_OFFLINE": "true", "SE_AVOID_STATS": "true"}
    for step in steps:
        if failed := subprocess.call(step, cwd=ROOT, env=environment):
            return failed
    return 0


if __name__ == "__main__":
    sys.exit(main(sys.argv[1:]))
