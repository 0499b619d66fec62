"""The estimator, the notebook's lab and the command, each beside the library on the same table.

The command is a process of its own, so its time includes starting Python and reading the file. The notebook's lab is
timed on Python's side: its other side is the page.
"""

import os
import subprocess
import sys
import tempfile
import warnings
from collections.abc import Callable, Iterator
from functools import partial
from pathlib import Path

import numpy as np
from threadpoolctl import threadpool_limits

import em_core
from bench.report import Row, milliseconds
from bench.survey.models import SIZES, K, Model, models
from em_core.estimators import GaussianMixture
from em_core.widget import Lab

OUTPUTS = (
    ("--labels", "labels.csv"),
    ("--responsibilities", "shares.csv"),
    ("--densities", "densities.csv"),
    ("--profiles", "profiles.html"),
    ("--plot", "fit.png"),
    ("--plot", "fit.svg"),
    ("--script", "fit.py"),
    ("--save", "model.json"),
)


def measure() -> Iterator[Row]:
    with threadpool_limits(1), warnings.catch_warnings(action="ignore"), tempfile.TemporaryDirectory() as folder:
        # In a checkout the first lab builds its script, and the first command compiles its modules.
        Lab().close()
        _fit_command(next(models(SIZES[0])), Path(folder))
        for n in SIZES:
            every = [model for model in models(n) if model.is_plain_json]
            yield from _estimator(every[0])
            for model in every:
                yield _notebook(model)
                yield _fit_command(model, Path(folder))
            yield from _other_commands(every[0], Path(folder))


def _estimator(model: Model) -> Iterator[Row]:
    points = model.points
    estimator = GaussianMixture(K).fit(points)
    fit = em_core.fit(points, K)
    pairs: dict[str, tuple[Callable[[], object], Callable[[], object]]] = {
        "fit": (partial(estimator.fit, points), partial(em_core.fit, points, K)),
        "predict_proba": (partial(estimator.predict_proba, points), partial(fit.predict_proba, points)),
        "score_samples": (partial(estimator.score_samples, points), partial(fit.score_samples, points)),
    }
    for call, (ours, library) in pairs.items():
        yield Row(
            f"Estimator, {len(points):,} rows: {call}", "ms", milliseconds(ours), "library", milliseconds(library)
        )


def _notebook(model: Model) -> Row:
    def stepped() -> object:
        lab = Lab(model.points, K, **model.settings)
        lab.step(10)
        result = lab.result
        lab.close()
        return result

    library = partial(em_core.fit, model.points, K, **model.settings, start="kmeans", max_iter=10)
    library()  # This loads the model's code.
    what = f"Notebook, {len(model.points):,} rows, {model.name}: open, ten steps and the result"
    return Row(what, "ms", milliseconds(stepped), "library", milliseconds(library))


def _fit_command(model: Model, folder: Path) -> Row:
    flags = [f"--{name}" if value is True else f"--{name}={value}" for name, value in model.settings.items()]
    _write(model, folder)
    ours = _command(folder, "fit", "table.csv", f"-k{K}", *flags)
    library = milliseconds(partial(em_core.fit, model.points, K, **model.settings))
    return Row(f"Command, {len(model.points):,} rows, {model.name}: fit", "ms", ours, "library", library)


def _other_commands(model: Model, folder: Path) -> Iterator[Row]:
    _write(model, folder)
    fit = "fit", "table.csv", f"-k{K}"
    plain = _command(folder, *fit)
    others = [*((*fit, *output) for output in OUTPUTS), ("predict", "model.json", "table.csv"), ("select", "table.csv")]
    for arguments in others:
        what = f"Command, {len(model.points):,} rows: {' '.join(arguments)}"
        yield Row(what, "ms", _command(folder, *arguments), "fit alone", plain)


def _write(model: Model, folder: Path) -> None:
    names = ",".join(f"x{column + 1}" for column in range(model.points.shape[1]))
    np.savetxt(folder / "table.csv", model.points, "%.8g", ",", header=names, comments="")


def _command(folder: Path, *arguments: str) -> float:
    command = [sys.executable, "-m", "em_core.cli", *arguments]
    # An installed package has its bytecode.
    environment = {**os.environ, "PYTHONDONTWRITEBYTECODE": "", "PYTHONPYCACHEPREFIX": str(folder / "bytecode")}
    return milliseconds(partial(subprocess.run, command, cwd=folder, env=environment, check=True, capture_output=True))
