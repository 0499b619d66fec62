"""No index has this project, so a command that asks one for it finds nothing, or a stranger's package."""

import re

from bundling.stages import ROOT

PLACES = ("README.md", "docs/**/*.md", "examples/*.ipynb", "bundling/packages/*.md", "em_core/**/*.py", "web/**/*.js")
INSTALLER = r"(?:pipx?|uv|conda|npm|pnpm|yarn) (?:tool )?(?:install|add|i)|uvx|npx"
BY_NAME = re.compile(rf"""\b(?:{INSTALLER})(?: [^\s`]+)*? [\\"']*em[-_]?(?:mixture[-_]?)?(?:lab|core)\b""")


def test_no_install_command_asks_an_index_for_this_project():
    assert BY_NAME.search('pip install pandas "em-lab[notebook]"')
    paths = [path for place in PLACES for path in ROOT.glob(place)]
    assert [(path.name, found) for path in paths for found in BY_NAME.findall(path.read_text("utf-8"))] == []
