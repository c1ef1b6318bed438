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


def assert_slimming_changed_no_pixel(page, site):
    """Against the same page with the whole of each style sheet and font."""
    unfold(page)
    slim = page.screenshot(full_page=True)

    def whole(route):
        url = route.request.url
        used = next(site.rglob(url.rpartition("/")[2]))
        icons = "bootstrap-icons" in used.read_text("utf-8")[:999]
        name = "bootstrap-icons.css" if icons else "bootstrap-*.min.css"
        name = "fonts.css" if used.parent.name == "assets" else name
        route.fulfill(path=next(used.parent.glob(name)))

    page.route("**/used-*.css", whole)
    page.reload()
    unfold(page)
    assert page.screenshot(full_page=True) == slim


def assert_accessible_themed_and_fitting(page, theme):
    unfold(page)
    assert not (findings := serious_findings(page)), findings
    assert (
        page.evaluate("document.documentElement.scrollWidth")
        <= page.viewport_size["width"]
    )
    paper = page.evaluate("getComputedStyle(document.body).backgroundColor")
    assert (int(re.search(r"\d+", paper)[0]) < 128) == (theme == "dark")
