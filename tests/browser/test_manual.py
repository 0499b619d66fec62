"""The manual in the site, and the ways to it from the lab."""

from playwright.sync_api import expect

from tests.browser.figure import axe_violations, open_lab


def test_a_tab_a_dialog_and_the_menu_lead_to_the_manual(page, site):
    lab = open_lab(page, site)

    def follow_help(within, heading):
        with page.context.expect_page() as opened:
            within.get_by_role("link", name="Help").click()
        expect(opened.value.get_by_role("heading", name=heading, exact=True)).to_be_in_viewport()
        opened.value.close()

    lab.tab("Log")
    follow_help(page.locator(".tabs"), "The log")
    lab.press("Generate points")
    follow_help(page.get_by_role("dialog"), "Generate points")
    page.keyboard.press("Escape")

    page.get_by_title("More", exact=True).click()
    expect(page.get_by_role("link", name="The course")).to_be_visible()
    page.get_by_role("link", name="Manual").click()
    expect(page.get_by_role("heading", level=1)).to_have_text("The manual")
    assert axe_violations(page) == []


def test_every_page_fits_a_phone_and_loads_no_script(new_page, site, site_files):
    page, scripts = new_page(viewport=(390, 844), color_scheme="dark"), []
    page.on("request", lambda request: request.url.endswith(".js") and scripts.append(request.url))
    for name in [name for name in site_files if name.startswith("manual")]:
        page.goto(site + name)
        assert page.evaluate("document.documentElement.scrollWidth") == 390, name
    assert scripts == []

    page.goto(f"{site}manual-mathematics.html")
    expect(page.locator("math").first).to_be_visible()
    assert axe_violations(page) == []
