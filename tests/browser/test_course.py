"""From the lab through the course and back, and finding an example."""

from playwright.sync_api import expect

from tests.browser.figure import Figure, axe_violations, example_titles


def test_a_phone_goes_from_the_lab_to_a_chapter_and_on_to_its_question(new_page, site):
    page = new_page(viewport=(360, 800), touch=True, color_scheme="dark", reduced_motion=True)
    page.goto(site)
    page.get_by_role("link", name="Learn").tap()
    expect(page.get_by_role("heading", level=1)).to_have_text("Learn EM")
    page.wait_for_function("[...document.images].some((it) => it.currentSrc.includes('-dark-') && it.naturalWidth)")
    assert page.evaluate("document.documentElement.scrollWidth") == 360
    assert axe_violations(page) == []

    page.get_by_role("link", name="Lines", exact=True).tap()
    expect(page.locator("#lines > h2")).to_be_in_viewport()
    page.locator("#lines").get_by_role("link", name="Next").tap()
    expect(page.locator("#missing > h2")).to_be_in_viewport()
    page.locator("#missing").get_by_role("link", name="Open the example").tap()
    expect(page.get_by_text("low scorers often skipped the second test")).to_be_visible()


def test_examples_are_found_by_topic_or_by_words(page, site):
    page.goto(site)
    lab = Figure(page)
    lab.press("Examples")
    dialog = page.get_by_role("dialog")
    cards = dialog.locator(".card")
    everything = len({*example_titles(), "Blank canvas", "Empty series"})
    expect(cards).to_have_count(everything)

    lab.button("Sequences").click()
    expect(dialog.get_by_text("Only the order can tell")).to_be_in_viewport()
    expect(lab.button("Three clusters")).to_have_count(0)

    # A search looks beyond the topic, and at the model as well as the words on show.
    search = dialog.get_by_role("searchbox")
    search.press_sequentially("Poisson ")
    expect(cards).to_contain_text(["Death notices", "Earthquakes"])
    expect(lab.button("The dishonest casino")).to_have_count(0)
    assert axe_violations(page) == []
    search.press_sequentially("zebra")
    expect(dialog.get_by_role("status")).to_have_text("No example has those words.")
    search.fill("old order")
    cards.click()
    lab.wait_until("el.scene.preset === 'waits'")

    lab.press("Examples")
    expect(cards).to_have_count(everything)
