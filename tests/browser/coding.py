"""Works the Code tab as a reader would."""

import re

from playwright.sync_api import expect

# The code's Python is the whole library from source, and takes far longer to start than the lab's.
START_MS = 120_000


class Coding:
    def __init__(self, figure):
        self.figure = figure
        element = figure.element
        self.editor = element.get_by_role("textbox", name="Python code")
        self.results = element.get_by_role("region", name="Results")
        self.output = element.get_by_role("region", name="Output")
        self.chip = element.locator(".stage .driver")

    def write(self, source):
        self.editor.click()
        self.editor.press("ControlOrMeta+a")
        self.figure.page.keyboard.insert_text(source)
        self.figure.wait_until("el.scene.code?.source === arg", source)

    def choose(self, number):
        self.figure.element.get_by_role("combobox", name="Exercise").select_option(index=number)
        self.figure.ready()

    def recall(self, number=1):
        self.figure.element.get_by_role("combobox", name="Earlier versions").select_option(index=number)
        self.figure.press("Edit a copy")

    def check(self, verdict):
        self.figure.press("Check")
        expect(self.results.get_by_text(verdict, exact=True)).to_be_visible(timeout=START_MS)
        return self.results

    def run_to_end(self):
        self.figure.press("Run")
        expect(self.results).to_have_text(re.compile(r"^\s*Your code drives the figure"), timeout=START_MS)
        expect(self.chip).to_contain_text("your code")
        self.figure.wait_until("el.result && el.result.status !== 'running'")
        return self.figure.result
