"""What is wrong with a rendered page: links, references, alt text, maths, explorers."""

import re
from html import unescape
from html.parser import HTMLParser
from pathlib import Path
from urllib.parse import unquote, urlsplit

# How each fault looks in the page, and what to say of it.
TRACES = {
    r'class="explorer-fault">\s*<p><code>([^<]*)': "{}",
    r"<strong>\?@([^<]+)</strong>": "unresolved reference @{}",
    r'data-cites="[^"]*">(?:(?!</span>).)*?<strong>([^<\s]+)\?</strong>': (
        "unresolved citation @{}"
    ),
    r'<span class="math \w+">(\$[^<]*)': (
        r"cannot typeset {}. Check its braces and names, and write \mathrm{{}}, "
        r"\mathbf{{}}, \mathcal{{}} and \frac{{}}{{}} for \rm, \bf, \cal and \over"
        r". Define a macro with \newcommand on a line of its own, outside any dollars"
    ),
    r'x-tex">([^<]*\\tag\b[^<]*)': (
        "cannot typeset the \\tag in {}. To number it, put {{#eq-name}} after it"
    ),
}


class Page(HTMLParser):
    """A page's links, and its images that have no alt text."""

    def __init__(self, html: str) -> None:
        super().__init__()
        self.links: list[str] = []
        self.undescribed: list[str] = []
        self.feed(html)

    def handle_starttag(self, tag: str, attrs: list[tuple[str, str | None]]) -> None:
        given = {name: value or "" for name, value in attrs}
        self.links += [given[name] for name in ("href", "src") if name in given]
        decorative = re.search("thumbnail-image|navbar-logo", given.get("class", ""))
        if tag == "img" and not given.get("alt", "").strip() and not decorative:
            self.undescribed.append(given.get("src", "")[:80])


def faults(page: Path, site: Path, whole: bool) -> list[str]:
    """Follows links only in a whole site: in part of one, targets may be unbuilt."""
    html = page.read_text("utf-8")
    found = [
        message.format(unescape(trace))
        for pattern, message in TRACES.items()
        for trace in re.findall(pattern, html)
    ]
    parsed = Page(html)
    found += [f"no alt text (fig-alt) on {image}" for image in parsed.undescribed]
    if whole:
        links = dict.fromkeys(parsed.links)
        found += filter(None, (_link_fault(link, page, site) for link in links))
    return [f"{page.relative_to(site)}: {fault}" for fault in found]


def _link_fault(link: str, page: Path, site: Path) -> str | None:
    url = urlsplit(link)
    # The 404 page shows at any address, so Quarto roots its links at the host.
    if url.scheme or url.netloc or (page.name == "404.html" and url.path[:1] == "/"):
        return None
    target = (page.parent / unquote(url.path)).resolve() if url.path else page
    if target.is_dir():
        target /= "index.html"
    if not (target.is_file() and target.is_relative_to(site)):
        return f"broken link {link}"
    if target.suffix == ".qmd":
        return f"{link} is not a page. Add it to `render:` in _quarto.yml"
    anchor = unquote(url.fragment)
    if target.suffix != ".html" or anchor in ("", "top") or "=" in anchor:
        return None
    return (
        None if f'id="{anchor}"' in target.read_text("utf-8") else f"broken link {link}"
    )
