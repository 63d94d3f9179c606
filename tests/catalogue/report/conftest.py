"""The report in a real browser. Every test also checks that it logs no error and asks the network for nothing."""

import shutil

import pytest
from playwright.sync_api import expect, sync_playwright

from tests.catalogue.report.pages import write_report

# The default of five seconds is too short for a busy machine.
expect.set_options(timeout=30_000)


@pytest.fixture(scope="module")
def browser():
    if not (chromium := shutil.which("chromium") or shutil.which("chromium-browser")):
        pytest.skip("needs chromium on the path")
    with sync_playwright() as playwright:
        yield playwright.chromium.launch(executable_path=chromium)


@pytest.fixture
def page(browser):
    problems = []
    with browser.new_context(offline=True) as context:
        context.on("console", lambda message: problems.append(message.text))
        context.on("weberror", lambda failure: problems.append(failure.error.stack))
        context.on("dialog", lambda dialog: (problems.append(dialog.message), dialog.dismiss()))
        context.on("request", lambda asked: asked.url.startswith(("file:", "blob:")) or problems.append(asked.url))
        yield context.new_page()
    assert problems == []


@pytest.fixture(scope="module")
def report(tmp_path_factory):
    """The address of a report that no test changes."""
    return write_report(tmp_path_factory.mktemp("report"))
