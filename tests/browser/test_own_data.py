"""Opening one's own table, and getting its rows back with labels."""

import csv
import io
import json

import numpy as np
import pytest
from playwright.sync_api import expect
from sklearn.datasets import load_iris
from sklearn.mixture import GaussianMixture

from tests.browser.dialogs import export, give, plot
from tests.browser.figure import Figure, axe_violations, open_lab

MARKUP = "<img src=x onerror=alert(1)>"
MEASURES = f"""Nr;{MARKUP};Größe €;Notiz
1;1,5;20,25;a
2;2,5;;b
3;3,25;11,5;=1+1
4;7,5;14,0;d
5;8,0;31,75;e
6;4,5;27,0;f
"""


def rows_of(content, separator=",", encoding="utf-8-sig"):
    return list(csv.reader(io.StringIO(content.decode(encoding)), delimiter=separator))


def send(lab, kind, text, name=None):
    """A drop or a paste on the page, which no browser lets a test make with the system's own clipboard or files."""
    lab.element.evaluate(
        """(el, [kind, text, name]) => {
            const data = new DataTransfer();
            if (name) data.items.add(new File([text], name));
            else data.setData("text/plain", text);
            const [Type, key] = kind === "drop" ? [DragEvent, "dataTransfer"] : [ClipboardEvent, "clipboardData"];
            el.dispatchEvent(new Type(kind, {[key]: data, bubbles: true, cancelable: true}));
        }""",
        [kind, text, name],
    )
    return lab.element.get_by_role("dialog")


def test_load_iris_pick_four_columns_choose_k_and_export_labels(page, site):
    iris = load_iris()
    lines = [
        [str(row + 1), *map(str, point), iris.target_names[kind]]
        for row, (point, kind) in enumerate(zip(iris.data.tolist(), iris.target, strict=True))
    ]
    lab = open_lab(page, site)
    dialog = give(lab, "iris.csv", "\n".join(map(",".join, [["id", *iris.feature_names, "species"], *lines])))
    expect(dialog.get_by_role("checkbox", name="species")).to_have_accessible_description("Left out: it holds text")
    dialog.get_by_role("checkbox", name="sepal width (cm)").uncheck()
    lab.choose("True groups", "species")
    expect(dialog).to_contain_text("3 true groups")
    assert axe_violations(page) == []
    assert len(plot(lab)["columns"]) == 3

    lab.press("Open")
    lab.press("Change columns")
    dialog.get_by_role("checkbox", name="sepal width (cm)").check()
    scene = plot(lab)
    assert (scene["points"], scene["columns"]) == (iris.data.tolist(), iris.feature_names)
    assert scene["truth"]["labels"] == iris.target.tolist()
    assert (scene["axes"], scene["restart"]["start"], scene["settings"]["remedy"]) == ("free", "kmeans", "floor")

    lab.tab("Choose k")
    lab.press("Load k = 2, full")
    lab.wait_until("el.result?.k === 2 && el.result.status === 'converged'")

    header, *rows = rows_of(export(lab, "Labelled rows as CSV"))
    added = ["cluster", "responsibility_1", "responsibility_2", "log_density"]
    assert header == ["id", *iris.feature_names, "species", *added]
    assert [row[:6] for row in rows] == lines
    found = np.array([int(row[6]) for row in rows])
    expected = GaussianMixture(2, random_state=0).fit_predict(iris.data)
    assert ((found == found[0]) == (expected == expected[0])).all()


def test_what_cannot_be_opened_is_explained_and_loses_nothing(new_page, site):
    page = new_page(viewport=(390, 844), color_scheme="dark", touch=True)
    lab = open_lab(page, site)
    before = lab.scene
    give(lab, "slow.csv", "x,y\n" + "1.5,2.5\n" * 1_000_000)
    lab.wait_until("el.shadowRoot.querySelector('.choose progress')?.value > 0")
    lab.press("Cancel")
    wide = np.random.default_rng(0).normal(size=(70, 65)).round(2).tolist()
    for name, content, words in [
        ("book.xlsx", b"PK\x03\x04" + bytes(26) + b"[Content_Types].xml", "save as CSV"),
        ("photo.png", b"\x89PNG\r\n\x1a\n" + bytes(99), "picture"),
        ("empty.csv", b"", "empty.csv is empty"),
        ("long.csv", "x\n" + "1\n" * 1_100_000, "at most 1,000,000 rows"),
        ("wide.csv", "\n".join(",".join(map(str, row)) for row in wide), "the page fits at most 64"),
        ("cut.json", json.dumps(before)[:-40], "cut short"),
        ("later.json", json.dumps({**before, "version": 99}), "newer"),
        ("stray.csv", "h,w\n150,51\n160,72 kg\n171,64\n180,90\n", 'line 3, column "w"'),
        ("twice.csv", "a,b\n1,2\n5,10\n2,4\n9,18\n", "collinear"),
    ]:
        dialog = give(lab, name, content)
        expect(dialog.get_by_role("alert")).to_contain_text(words)
        if name == "photo.png":  # Pictures have a dialog of their own.
            page.keyboard.press("Escape")
            expect(dialog).to_be_hidden()
    expect(lab.button("Plot")).to_be_disabled()
    assert dialog.evaluate("(dialog) => dialog.scrollWidth <= dialog.clientWidth")
    assert axe_violations(page) == []
    assert lab.scene == before

    lab.press("Use diagonal covariance")
    expect(dialog).to_be_hidden()
    assert lab.result["covariance"] == "diag"
    lab.press("Undo")
    assert lab.ready().scene == before

    # Typed rows that can be read in two ways wait for the reader's word.
    lab.press("Open")
    dialog.get_by_label("Or paste or type rows").fill("1,5\n2,7\n3,1\n4,4\n7,3")
    lab.press("Read these rows")
    expect(dialog.get_by_role("alert")).to_contain_text("could be one number or 2")
    lab.choose("Separator", "none (one column)")
    assert plot(lab)["points"] == [[1.5], [2.7], [3.1], [4.4], [7.3]]

    send(lab, "paste", "a\tb\n1\t4\n2\t9\n5\t3\n7\t8\n")
    assert plot(lab)["points"] == [[1, 4], [2, 9], [5, 3], [7, 8]]
    send(lab, "drop", json.dumps(before), "saved.json")
    lab.wait_until("el.scene.points.length > 4")
    assert lab.ready().scene == before


def test_other_columns_stay_beside_their_rows_for_as_long_as_the_points_are_the_files(page, serve, site_files):
    # This is how `em-lab serve FILE` hands a file over.
    page.goto(serve({**site_files, "opened-file": MEASURES.encode("cp1252")}).url + "?open=sizes.csv")
    lab = Figure(page)
    dialog = lab.element.get_by_role("dialog")
    expect(dialog.get_by_role("list", name="Notes")).to_contain_text("Dropped 1 of 6 rows")
    assert dialog.locator("img").count() == 0
    # The worker forgets the file between the preview and the load.
    page.workers[0].evaluate("self.close()")
    scene = plot(lab)
    assert scene["columns"] == [MARKUP, "Größe €"]

    def nearest_means(points):
        means = np.array(lab.result["means"])
        return (np.linalg.norm(np.array(points)[:, None] - means, axis=2).argmin(axis=1) + 1).astype(str).tolist()

    lab.choose("Algorithm", "k-means")
    lab.press("Brush")
    lab.paint(0.1, 0.9, count=3)
    points = lab.ready().scene["points"]
    header, *rows = rows_of(export(lab, "Labelled rows as CSV"))
    expect(dialog).to_contain_text("Made from the points alone")
    assert header == [MARKUP, "Größe €", "cluster"]
    assert [[float(x), float(y)] for x, y, _ in rows] == points
    assert [row[2] for row in rows] == nearest_means(points)

    lab.press("Close")
    lab.press("Undo")
    _, *rows = rows_of(export(lab, "Labelled rows as CSV"), ";", "cp1252")
    assert [(row[0], row[3]) for row in rows] == list(zip("123456", ["a", "b", "'=1+1", "d", "e", "f"], strict=True))
    assert rows.pop(1)[4] == ""
    assert [row[4] for row in rows] == nearest_means(scene["points"])


def test_values_and_counts_are_fitted_as_weighted_rows_through_a_reload(page, site):
    counts = {150: 3, 151: 9, 152: 4, -999: 2, 170: 0, 178: 5, 180: 30, 183: 6}
    lines = (f"{height},{count},{row % 3}.5" for row, (height, count) in enumerate(counts.items()))
    lab = open_lab(page, site)
    dialog = give(lab, "heights.csv", "\n".join(["height,people,other", "foo,bar,baz", *lines]))
    expect(dialog.get_by_role("alert")).to_contain_text("lines 1 and 2 could each be the header")
    dialog.get_by_role("spinbutton", name="Header line").fill("1")
    page.keyboard.press("Enter")
    dialog.get_by_role("checkbox", name="other").uncheck()
    lab.choose("Row weights", "people")
    expect(dialog).to_contain_text("has -999 on line 6")
    dialog.get_by_role("textbox", name="Missing values").fill("-999")
    page.keyboard.press("Enter")
    expect(lab.button("Plot 6 of 8 rows")).to_be_enabled()
    assert axe_violations(page) == []
    scene = plot(lab)
    assert (scene["columns"], scene["settings"]["sample_weight"]) == (["height"], [3, 9, 4, 5, 30, 6])

    _, *rows = rows_of(export(lab, "Labelled rows as CSV"))
    assert [bool(row[3]) for row in rows] == [height > 0 < count for height, count in counts.items()]
    page.reload()
    result = lab.result
    assert result["n"] == 57
    assert np.dot(result["weights"], result["means"]) == pytest.approx(
        [np.average([150, 151, 152, 178, 180, 183], weights=[3, 9, 4, 5, 30, 6])]
    )


def test_a_file_that_is_chosen_after_the_dialog_was_closed_opens_it_again(page, site):
    lab = open_lab(page, site)
    lab.press("Open")
    with page.expect_file_chooser() as choosing:
        lab.press("Choose a file")
    page.keyboard.press("Escape")
    expect(lab.element.get_by_role("dialog")).to_be_hidden()
    choosing.value.set_files({"name": "late.csv", "mimeType": "text/csv", "buffer": MEASURES.encode()})
    expect(lab.element.get_by_role("dialog")).to_contain_text("late.csv")


def test_a_file_in_another_code_page_comes_back_as_it_came_and_opens_again(page, site):
    lines = ["Город,Масса,Скорость", *(f"Южная {row},{row * 7 % 11}.5,{row * 5 % 13}.25" for row in range(12))]
    lab = open_lab(page, site)
    dialog = give(lab, "towns.csv", "\n".join(lines).encode("cp1251"))
    expect(dialog).to_contain_text("Assumed the encoding Windows-1252")
    expect(dialog.get_by_role("combobox", name="Encoding")).to_be_visible()
    points = plot(lab)["points"]
    labelled = export(lab, "Labelled rows as CSV")
    assert [",".join(line.split(",")[:3]) for line in labelled.decode("cp1251").splitlines()] == lines

    page.keyboard.press("Escape")
    give(lab, "towns-labelled.csv", labelled)
    lab.choose("Encoding", "Cyrillic")
    expect(dialog.get_by_role("checkbox", name="Масса")).to_be_checked()
    expect(dialog).not_to_contain_text("Assumed")
    shares = dialog.get_by_role("checkbox", name="responsibility_1")
    expect(shares).to_have_accessible_description("Left out: it is a result of an earlier fit")
    assert plot(lab)["points"] == points
