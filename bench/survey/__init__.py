"""Every feature through every interface, on a small and a large table of each model."""

from collections.abc import Iterator

from playwright.sync_api import Browser

from bench.report import Row
from bench.survey import library, page, python_interfaces


def measure(browser: Browser) -> Iterator[Row]:
    yield from library.measure()
    yield from python_interfaces.measure()
    yield from page.measure(browser)
