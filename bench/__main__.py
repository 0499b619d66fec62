"""Measure the lab beside its peers, and print a Markdown table. Run it on a machine that is doing nothing else."""

import argparse
from importlib import import_module
from inspect import signature

from playwright.sync_api import sync_playwright

from bench.report import HEADER, line
from bundling.browser import launch_browser

PARTS = (
    "first_frame",
    "startup",
    "iteration",
    "census",
    "choose_k",
    "landscape",
    "native",
    "compiled",
    "search",
    "families",
    "latent_classes",
    "wide",
    "chain",
    "scale",
    "series",
    "large_file",
    "endurance",
    "coverage",
    "ratio_test",
    "survey",
)


def main() -> None:
    parser = argparse.ArgumentParser(prog="python build.py bench", description=__doc__)
    parser.add_argument("parts", nargs="*", metavar="PART", help=f"any of {', '.join(PARTS)}; by default all")
    parts = parser.parse_args().parts or PARTS
    if unknown := set(parts) - set(PARTS):
        parser.error(f"there is no part {unknown.pop()}")
    with sync_playwright() as playwright:
        browser = launch_browser(playwright)
        print(f"Chromium {browser.version}\n\n{HEADER}", flush=True)
        for part in parts:
            measure = import_module(f"bench.{part}").measure
            for row in measure(browser) if "browser" in signature(measure).parameters else measure():
                print(line(row), flush=True)


if __name__ == "__main__":
    main()
