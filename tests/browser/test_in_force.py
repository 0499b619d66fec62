"""No setting shapes a fit unseen."""

from playwright.sync_api import expect

from tests.browser.figure import axe_violations, open_lab
from tests.browser.hosting import article


def tags(lab):
    return lab.element.get_by_role("group", name="Settings in force").locator("> *")


def take_the_tied_cure(lab):
    lab.ask("el.step(100)")
    lab.press("Why?")
    lab.press("Tied shapes")


def test_a_cure_and_a_hold_stay_named_until_they_are_lifted(new_page, site):
    lab = open_lab(new_page(reduced_motion=True), site + "?preset=collapse-point")
    take_the_tied_cure(lab)
    expect(tags(lab).filter(has_text="Covariance: Tied")).to_be_in_viewport(ratio=1)
    lab.press("Restart")
    expect(tags(lab)).to_have_text(["Covariance: Tied", "Start spread: 0.02"])
    assert axe_violations(lab.page) == []
    lab.press("Lift Covariance: Tied")
    expect(tags(lab)).to_have_text(["Start spread: 0.02"])
    assert lab.scene["settings"]["covariance"] == "full"

    lab.press("One column")
    lab.tab("Why it works").get_by_role("button", name="Landscape").click()
    lab.switch("Hold the others")
    expect(tags(lab)).to_have_text(["Hold weights", "Hold covariances"])
    lab.press("Lift Hold covariances")
    expect(tags(lab)).to_have_text(["Hold weights"])
    expect(lab.control("switch", "Hold the others")).not_to_be_checked()
    assert "fix_covariances" not in lab.scene["settings"]


def test_clear_lifts_every_tag_and_a_blank_canvas_has_only_defaults(page, site):
    lab = open_lab(page, site + "?preset=blank")
    defaults = lab.scene["settings"]
    spoilt = {"k": 2, "covariance": "tied", "fix_weights": True, "remedy": "ridge", "strength": 0.5, "max_iter": 2}
    for button, kept in (("Clear", {"k": 2}), ("Blank canvas", {})):
        lab.load([[0.1, 0.2], [0.5, 0.9], [0.8, 0.3]], **spoilt)
        expect(tags(lab)).to_have_count(4)
        if button == "Blank canvas":
            lab.press("Examples")
        lab.press(button)
        expect(tags(lab)).to_have_count(0)
        assert lab.scene["settings"] == defaults | kept


def test_an_embed_names_what_the_reader_changed_and_not_what_the_author_chose(new_page, site, serve):
    page = new_page(reduced_motion=True)
    figure = '<em-lab preset="collapse-point" controls="transport explain"></em-lab>'
    lab = open_lab(page, serve({"index.html": article(site, figure)}).url)
    take_the_tied_cure(lab)
    lab.press("Restart")
    expect(tags(lab)).to_have_text(["Covariance: Tied"])
