"""pandas and polars frames go in as they are."""

import datetime
import decimal

import numpy as np
import pandas as pd
import polars as pl
import pytest

import em_core

COUNTS, SIZES = [None, 2, 3, 4, 9, 10, 11, 17], [1.5, 2, 1, 3, 8, 9, 7, 9.5]
FLAGS = [True, None, False, True] * 2
DAYS = [datetime.date(2020, 1, day) for day in range(1, 9)]


@pytest.mark.parametrize(
    "frame",
    [
        pd.DataFrame({"n": COUNTS, "size": SIZES, "flag": FLAGS}).convert_dtypes(),
        pl.DataFrame({"n": COUNTS, "size": [decimal.Decimal(f"{it:.1f}") for it in SIZES], "flag": FLAGS}),
    ],
)
def test_nullable_columns_are_numbers_with_gaps(frame):
    result = em_core.fit(frame, 1, missing="drop", start="points")
    assert result.columns == ("n", "size", "flag")
    assert result.labels.tolist() == [-1, -1, 0, 0, 0, -1, 0, 0]
    assert result.means[0] == pytest.approx([44 / 5, 28.5 / 5, 3 / 5])
    with pytest.raises(em_core.InputError, match=r'row 1 .*column "n".*"keep" or "drop"'):
        em_core.fit(frame, 1)


@pytest.mark.parametrize("library", [pd, pl])
def test_columns_of_text_and_dates_are_refused_by_name(library):
    with pytest.raises(em_core.InputError, match=r'columns "kind" and "day" do not hold numbers.*"a"'):
        em_core.fit(library.DataFrame({"size": SIZES, "kind": [None, *"abababa"], "day": DAYS}), 1)
    with pytest.raises(em_core.InputError, match='column "day" does not hold numbers'):
        em_core.select(library.DataFrame({"size": SIZES, "day": DAYS}), 2)
    with pytest.raises(em_core.InputError, match=r"row 3 .*column \"size\": '72 kg'"):
        em_core.fit(library.DataFrame({"size": ["70", "71", "72 kg"]}), 1)


@pytest.mark.parametrize("library", [pd, pl])
def test_a_series_is_one_named_column(library):
    result = em_core.fit(library.DataFrame({"size": SIZES})["size"], 1, start="points")
    assert result.columns == ("size",) and result.means[0, 0] == pytest.approx(np.mean(SIZES))


def test_a_lazy_frame_is_to_be_collected():
    with pytest.raises(em_core.InputError, match="collect"):
        em_core.fit(pl.LazyFrame({"size": SIZES}), 1)


@pytest.mark.parametrize("library", [pd, pl])
def test_a_saved_model_finds_a_frames_columns_by_name(library, points, tmp_path):
    mass, speed = points.T
    result = em_core.fit(library.DataFrame({"mass": mass, "top speed": speed}), 3, start="kmeans")
    result.save(tmp_path / "model.json")
    model = em_core.load(tmp_path / "model.json")
    other = library.DataFrame({"kind": ["a"] * len(mass), "Top_Speed": speed, "mass": mass})
    assert (model.predict(other) == result.labels).all()
    assert (model.predict(pd.DataFrame(points)) == result.labels).all()
    with pytest.raises(em_core.InputError, match='lacks the model\'s column "top speed"'):
        model.predict(library.DataFrame({"mass": mass, "height": speed}))
    with pytest.raises(em_core.InputError, match="any of the columns 1 and 3"):
        model.predict(pd.DataFrame(points[:, [0, 1, 1]], columns=["mass", "top speed", "mass"]))


CONTAINERS = {
    "pandas": lambda cells: pd.DataFrame({"plot": cells}),
    "categories": lambda cells: pd.Series(cells, dtype="category"),
    "polars": lambda cells: pl.DataFrame({"plot": cells}),
    "list": list,
    "text": np.array,
    "objects": lambda cells: np.array(cells, object),
    "strings": lambda cells: np.array(cells, np.dtypes.StringDType()),
    "bytes": lambda cells: np.array([cell.encode() for cell in cells]),
    "records": lambda cells: np.array([(cell,) for cell in cells], [("plot", "U9")]),
}


@pytest.mark.parametrize("container", CONTAINERS.values(), ids=CONTAINERS)
def test_text_is_a_number_only_if_it_is_spelled_as_one(container):
    assert em_core.fit(container([" 1.5", "-2", "+.5e1"]), 1, start="points").means[0] == pytest.approx([1.5])
    for cell in ("1_2", "1e1_0", "1\u0662"):
        with pytest.raises(em_core.InputError, match=r"row 2 .*is not a real number"):
            em_core.fit(container(["1.5", cell, "7"]), 1)


def test_a_column_of_codes_with_underscores_is_refused_by_name():
    with pytest.raises(em_core.InputError, match=r'column "plot" does not hold numbers.*"1_2"'):
        em_core.fit(pd.DataFrame({"size": SIZES, "plot": ["1_2", "2_1"] * 4}), 1)


@pytest.mark.parametrize("cell", [np.datetime64(5, "ns"), np.timedelta64(5, "ns"), np.complex128(1, 2)])
def test_a_time_or_a_complex_number_among_objects_is_refused(cell):
    with pytest.raises(em_core.InputError, match=r"row 2 .*is not a real number"):
        em_core.fit(np.array([1.5, cell, 7], object), 1)
