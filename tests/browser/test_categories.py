"""A table of categories and mixed columns, from the Open dialog to what is shared and exported."""

import io
import json
import re
import xml.etree.ElementTree as ET

import numpy as np
import pandas as pd
import pytest
from PIL import Image
from playwright.sync_api import expect

import em_core
from tests.browser.dialogs import copied, export, give, plot
from tests.browser.figure import Figure, axe_violations, open_lab
from tests.browser.hosting import HEAD

PLANS = ["<b>x</b>", "=1+1"]


def applicants(n=120, years_apart=25):
    """Two groups, which differ in every column. Most have no debt."""
    rng = np.random.default_rng(0)
    group = np.arange(n) % 2
    return pd.DataFrame(
        {
            "who": [f"applicant {row}" for row in range(n)],
            "age": rng.normal(30 + years_apart * group, 4).round(1),
            "income": rng.normal(100 + 60 * group, 12).round(1),
            "debt": (rng.gamma(3, 100 + 400 * group) * (rng.random(n) < 0.3)).round(2),
            "plan": np.take(PLANS, group ^ (rng.random(n) < 0.1)),
            "home": np.take(["rents", "owns"], group ^ (rng.random(n) < 0.2)),
        }
    )


def read_csv(content):
    return pd.read_csv(io.BytesIO(content))


def label_another_file(lab, frame):
    lab.press("Label a file")
    with lab.page.expect_file_chooser() as choosing:
        lab.press("Choose a table")
    choosing.value.set_files({"name": "new.csv", "mimeType": "text/csv", "buffer": frame.to_csv(index=False).encode()})
    return lab.element.get_by_role("dialog")


def test_a_mixed_table_is_opened_fitted_exported_and_shared_with_its_text_as_text(page, site, serve, tmp_path):
    frame = applicants()
    written = frame.copy()
    written.loc[0, "home"] = frame.loc[0, "home"].upper()
    lab = open_lab(page, site)
    dialog = give(lab, "loans.csv", written.to_csv(index=False))
    expect(dialog.get_by_role("checkbox", name="who")).to_have_accessible_description(re.compile("^Left out.*identif"))
    expect(dialog.get_by_role("combobox", name="Family of plan")).to_have_value("categorical")
    expect(dialog.get_by_role("combobox", name="Family of debt")).to_have_value(re.compile("^0 or "))
    expect(dialog.get_by_role("list", name="Notes")).to_contain_text("are one level")
    dialog.get_by_role("button", name=re.compile(r"^\d+ notes?$")).click()
    expect(dialog.get_by_role("list", name="Notes")).to_be_focused()
    lab.choose("Family of debt", "0, or else Gamma")
    assert axe_violations(page) == []
    assert plot(lab)["levels"] == [None, None, None, PLANS, ["owns", "rents"]]

    lab.step_k(-1)
    lab.element.get_by_text("Each column's family").click()
    lab.element.get_by_role("combobox", name="Family of income").select_option(label="Positive: Log-normal")
    result = lab.play_to_end()
    family = {"income": "log-normal", "debt": "0 or gamma"}
    expected = em_core.fit(frame.drop(columns="who"), 2, family=family)
    assert result["log_likelihood"] == pytest.approx(expected.log_likelihood, abs=1e-3)
    expect(lab.element.get_by_role("rowheader", name=PLANS[0], exact=True)).to_be_attached()

    rows = read_csv(export(lab, "Labelled rows as CSV"))
    guarded = written.replace(PLANS[1], f"'{PLANS[1]}")  # So that no spreadsheet runs it.
    assert rows[written.columns].equals(guarded)
    assert em_core.adjusted_rand_index(rows["cluster"], np.arange(len(frame)) % 2) == 1
    assert read_csv(export(lab, "Points as CSV"))["plan"].equals(guarded["plan"])
    picture = ET.fromstring(export(lab, "Plot alone as SVG"))
    assert set(PLANS) <= {text.text.split(":")[0] for text in picture.iterfind(".//{*}text")}
    assert Image.open(io.BytesIO(export(lab, "Picture as PNG"))).size == (1920, 1080)
    (model := tmp_path / "model.json").write_bytes(export(lab, "Model as JSON"))
    assert (em_core.load(model).predict(frame) + 1).tolist() == rows["cluster"].tolist()
    page.keyboard.press("Escape")

    dialog = label_another_file(lab, frame[:4].assign(home=["owns", "<i>boat</i>", "rents", "owns"]))
    expect(dialog.get_by_role("list", name="Notes")).to_contain_text('never saw "<i>boat</i>"')
    assert read_csv(lab.download(lab.button("Save labelled rows")))["cluster"].equals(rows["cluster"][:4])
    page.keyboard.press("Escape")

    lab.press("Label and pin")
    lab.press("Label as 2")
    box = lab.plot.bounding_box()
    page.mouse.move(box["x"] + 0.1 * box["width"], box["y"] + 0.8 * box["height"])
    page.mouse.down()
    page.mouse.move(box["x"] + 0.3 * box["width"], box["y"] + 0.6 * box["height"], steps=6)
    page.mouse.up()
    known = lab.scene["settings"]["known"]["rows"][1]
    assert known and frame["age"][known].max() < 45, "The brush went over the young"
    result, scene = lab.play_to_end(), lab.scene

    lab.press("Share")
    link, snippet = copied(lab, "Link"), copied(lab, "Script snippet")
    assert json.loads(lab.download(lab.button("Save scene file"))) == scene
    page.reload()
    for address in (None, link, serve({"index.html": HEAD + snippet}).url):
        if address:
            page.goto("about:blank")
            page.goto(address)
        again = Figure(page).ready()
        assert [again.scene[key] for key in ("points", "levels")] == [scene["points"], scene["levels"]]
        again.ask("el.step(1000)")
        assert again.result["log_likelihood"] == pytest.approx(result["log_likelihood"])


def test_a_collapse_onto_zeros_is_cured_in_one_press_and_pasted_text_opens_as_latent_classes(page, site):
    lab = open_lab(page, site)
    expect(give(lab, "other.csv", "x\n1\n5\n2\n9\n")).to_contain_text("shown as a histogram")
    give(lab, "loans.csv", applicants(200, years_apart=14)[["age", "debt"]].to_csv(index=False))
    lab.choose("Family of debt", "Number: Gaussian")
    plot(lab)
    lab.step_k(-1)
    lab.ask("el.step(1000)")
    cure = 'Model "debt" as 0 or gamma'
    tab = lab.tab("Explain")
    lab.press(cure)
    expect(tab).to_contain_text("Cured.")
    lab.press("No cure")
    expect(tab).to_contain_text("a component collapses onto it")
    tab = lab.tab("Choose k")
    lab.control("spinbutton", "Highest k").fill("2")
    page.keyboard.press("Enter")
    lab.press(cure)
    expect(tab.locator(".finding")).to_have_text(re.compile(r"k = 2\s+by BIC(?!.*so far)"))

    lab.press("Open")
    answers = applicants()[["plan", "home"]].assign(old=np.where(applicants()["age"] > 42, "yes", "no"))
    answers.loc[3, "home"] = None
    lab.element.get_by_role("dialog").get_by_role("textbox").fill(answers.to_csv(index=False, sep="\t"))
    lab.press("Read these rows")
    scene = plot(lab)
    assert (scene["settings"]["family"], scene["settings"]["missing"]) == ("categorical", "keep")
    assert len(scene["points"]) == len(answers)
