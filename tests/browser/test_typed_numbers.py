"""A number that is typed is either used or refused in words."""

from playwright.sync_api import expect

from tests.browser.dialogs import give
from tests.browser.figure import Figure, axe_violations, open_lab


def test_generate_refuses_a_number_out_of_range_and_remembers_its_choices(page, site):
    lab = open_lab(page, site)
    dialog = lab.element.get_by_role("dialog")
    before = lab.scene["points"]

    def field(name):
        return dialog.get_by_role("spinbutton", name=name, exact=True)

    lab.press("Generate points")
    for name, wrong, limits, right in (
        ("Points", "2000000", "1 to 1,000,000", "50"),
        ("Components", "25", "1 to 20", "2"),
    ):
        field(name).fill(wrong)
        lab.press("Generate")
        expect(dialog.get_by_role("alert")).to_have_text(f"{name} must be a whole number from {limits}.")
        expect(field(name)).to_have_value(wrong)
        expect(field(name)).to_be_focused()
        assert lab.scene["points"] == before
        field(name).fill(right)
        expect(dialog.get_by_role("alert")).to_have_count(0)

    for family, typed in (("Binomial", {"Trials": "37", "Seed": "5"}), ("Lines", {"x from": "-2.5", "x to": "4"})):
        dialog.get_by_role("combobox", name="Family").select_option(label=family)
        for name, text in typed.items():
            field(name).fill(text)
        lab.press("Generate")
        expect(dialog).to_be_hidden()
        points = lab.ready().scene["points"]
        page.reload()
        Figure(page).ready().press("Generate points")
        for name, text in typed.items():
            expect(field(name)).to_have_value(text)
        lab.press("Generate")
        expect(dialog).to_be_hidden()
        assert lab.ready().scene["points"] == points
        lab.press("Generate points")


def test_a_field_that_acts_at_once_says_that_it_kept_the_old_number(page, site):
    lab = open_lab(page, site)
    k, alert = lab.control("spinbutton", "k"), lab.element.get_by_role("alert")
    k.fill("25")
    lab.press("Step")
    expect(alert).to_contain_text("k must be a whole number from 1 to 20. It is still 3.")
    expect(k).to_have_value("3")
    assert axe_violations(page) == []
    k.fill("4")
    k.press("Enter")
    expect(alert).to_have_count(0)
    assert lab.scene["settings"]["k"] == 4

    for tab, name in (("Explain", "Row number"), ("Choose k", "Highest k")):
        field = lab.tab(tab).get_by_role("spinbutton", name=name)
        field.fill("5000")
        field.press("Enter")
        expect(alert).to_contain_text(f"{name} must be a whole number from 1 to")
        expect(field).not_to_have_value("5000")

    dialog = give(lab, "rows.csv", "a,b\n1,2\n3,5\n4,4\n")
    line = lab.control("spinbutton", "Header line")
    line.fill("0")
    line.press("Enter")
    expect(dialog.get_by_role("alert")).to_contain_text("must be the number of a line")
    expect(lab.button("Plot 3 rows")).to_have_count(0)
