import doctest
from pathlib import Path

import pytest

import em_core
from em_core.settings.options import OPTIONS

DOCS = Path(__file__).parents[3] / "docs"
WITH_EXAMPLES = [page for page in sorted(DOCS.rglob("*.md")) if "\n>>> " in page.read_text("utf-8")]


@pytest.mark.filterwarnings("ignore::sklearn.exceptions.ConvergenceWarning")
@pytest.mark.parametrize("page", WITH_EXAMPLES, ids=lambda page: page.name)
def test_the_examples_print_what_the_page_shows(page, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    text = page.read_text("utf-8").replace("\n```\n", "\n\n")
    examples = doctest.DocTestParser().get_doctest(text, {}, page.name, page.name, 0)
    outcome = doctest.DocTestRunner(optionflags=doctest.ELLIPSIS).run(examples)
    assert outcome.attempted >= 5 and not outcome.failed


def test_the_pages_on_the_library_have_every_public_name_setting_and_key(points):
    text = "".join((DOCS / "reference" / f"{page}.md").read_text("utf-8") for page in ("api", "families", "studies"))
    names = [*em_core.__all__, *OPTIONS, *em_core.fit(points, 1).to_dict()]
    assert [name for name in names if f"`{name}" not in text] == []


def test_the_docstring_of_fit_names_every_setting():
    assert [name for name in OPTIONS if f"`{name}`" not in em_core.fit.__doc__] == []
