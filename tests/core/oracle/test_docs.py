import doctest
from pathlib import Path

import pytest

import em_core
from em_core.settings.options import OPTIONS

DOCS = Path(__file__).parents[3] / "docs"


@pytest.mark.filterwarnings("ignore::sklearn.exceptions.ConvergenceWarning")
@pytest.mark.parametrize(
    "page",
    [
        "api.md",
        "mathematics.md",
        "models.md",
        "scikit-learn.md",
        "bootstrap.md",
        "wine.md",
        "homework.md",
        "own-family.md",
    ],
)
def test_the_examples_print_what_the_page_shows(page, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    text = (DOCS / page).read_text("utf-8").replace("\n```\n", "\n\n")
    examples = doctest.DocTestParser().get_doctest(text, {}, page, page, 0)
    outcome = doctest.DocTestRunner(optionflags=doctest.ELLIPSIS).run(examples)
    assert outcome.attempted >= 5 and not outcome.failed


def test_the_api_page_has_every_public_name_setting_and_key(points):
    text = (DOCS / "api.md").read_text("utf-8")
    names = [*em_core.__all__, *OPTIONS, *em_core.fit(points, 1).to_dict()]
    assert [name for name in names if f"`{name}" not in text] == []
