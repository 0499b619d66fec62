"""The two tables of docs/guide/analyse.md, made by the code that it shows."""

import doctest
from contextlib import chdir
from pathlib import Path


def write_wine_files(folder):
    text = (Path(__file__).parents[1] / "docs" / "guide" / "analyse.md").read_text("utf-8")
    with chdir(folder):
        exec(doctest.script_from_examples(text.split("```python\n")[1].split("```")[0]), {})
    return Path(folder) / "wine.csv", Path(folder) / "later.csv"
