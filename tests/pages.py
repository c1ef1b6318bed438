"""Questions to ask of a page in the browser."""

import re

from axe_playwright_python.sync_playwright import Axe


def serious_findings(page):
    found = Axe().run(page).response["violations"]
    return [
        (finding["id"], finding["nodes"][0]["html"][:200])
        for finding in found
        if finding["impact"] in ("serious", "critical")
    ]


def unfold(page):
    """Open every folded callout, and load every image."""
    page.evaluate("""document.querySelectorAll(".callout .collapse")
        .forEach((body) => body.classList.add("show"))""")
    page.evaluate("""() => Promise.all([...document.images].map((image) => {
        image.loading = "eager";
        return image.decode();
    }))""")


def assert_accessible_themed_and_fitting(page, theme):
    unfold(page)
    assert not (findings := serious_findings(page)), findings
    assert (
        page.evaluate("document.documentElement.scrollWidth")
        <= page.viewport_size["width"]
    )
    paper = page.evaluate("getComputedStyle(document.body).backgroundColor")
    assert (int(re.search(r"\d+", paper)[0]) < 128) == (theme == "dark")
