"""The examples in the docs and in --help run, and print what they are shown to print."""

import doctest
import re
from pathlib import Path

import pytest

from em_core.cli import fit, predict, select
from tests.wine import write_wine_files

DOCS = Path(__file__).parents[2] / "docs"
SESSIONS = {
    f"{page.name} {number}": session
    for page in sorted(DOCS.rglob("*.md"))
    for number, session in enumerate(re.findall(r"```console\n(.*?)```", page.read_text("utf-8"), re.S), 1)
}
HELP = [line.strip() for module in (fit, select) for line in module.EXAMPLES.splitlines()[1:]]


def run_line(em_lab, line):
    """As much of a shell as the examples use: `cat FILE |` before a command, and `> FILE` after it."""
    source, words, target = re.fullmatch(r"(?:cat (\S+) \| )?em-lab (.*?)(?: > (\S+))?", line).groups()
    done = em_lab(f"{words} --quiet", Path(source).read_bytes() if source else b"")
    if target:
        Path(target).write_text(done.out)
    return done


@pytest.mark.parametrize("session", SESSIONS.values(), ids=SESSIONS)
def test_a_session_in_the_docs_prints_what_it_shows(em_lab, session):
    if "wine.csv" in session:
        write_wine_files(Path.cwd())
    for entry in re.split(r"^\$ ", session, flags=re.M)[1:]:
        line, shown = entry.split("\n", 1)
        if name := re.fullmatch(r"cat (\S+)", line):
            # The first sight of a file makes it. A later one checks what a command wrote.
            if not Path(name[1]).exists():
                Path(name[1]).write_text(shown, "utf-8")
            printed = Path(name[1]).read_text("utf-8-sig")
        else:
            done = run_line(em_lab, line)
            assert done.code == (2 if shown.startswith("em-lab: ") else 0), done.err
            printed = done.out + done.err
        flags = doctest.ELLIPSIS | doctest.NORMALIZE_WHITESPACE
        assert not shown or doctest.OutputChecker().check_output(shown, printed, flags), printed


@pytest.mark.parametrize("line", HELP)
def test_an_example_in_the_help_runs(em_lab, line):
    done = run_line(em_lab, line if "--census" in line else f"{line} --start kmeans")  # One start is quicker.
    assert (done.code, done.err) == (0, "")
    assert all(Path(name).stat().st_size for name in re.findall(r"\S+\.(?:png|csv)", line))


def test_the_examples_in_the_help_of_predict_run_in_turn(em_lab):
    for line in predict.EXAMPLES.splitlines()[1:]:
        assert run_line(em_lab, line.strip()).code == 0
