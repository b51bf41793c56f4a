"""A real Chromium. Import `chromium` and `page` into a test module or a conftest."""

import shutil

import pytest


@pytest.fixture(scope="module")
def chromium():
    """For one module only: while Playwright runs, its event loop keeps `asyncio.run` out of the thread."""
    playwright = pytest.importorskip("playwright.sync_api", reason="Playwright is not installed.")
    program = next(filter(None, map(shutil.which, ["chromium", "chromium-browser", "google-chrome"])), None)
    if not program:
        pytest.skip("Chromium is not on the PATH.")
    with playwright.sync_playwright() as driver, driver.chromium.launch(executable_path=program) as browser:
        playwright.expect.set_options(timeout=30_000)
        yield browser


@pytest.fixture
def page(chromium):
    """An English tab. The test fails on a script error or a breach of the content security policy."""
    faults = []
    with chromium.new_context(locale="en-GB", viewport={"width": 1400, "height": 900}) as context:
        tab = context.new_page()
        tab.on("pageerror", lambda error: faults.append(str(error)))
        tab.on("console", lambda line: "Content Security Policy" in line.text and faults.append(line.text))
        yield tab
    assert not faults
