"""Give a built site only the icons that it uses, of the thousands in Quarto's font."""

import re
from pathlib import Path

from scripts import fonts

RULE = re.compile(r'\.(bi-[\w-]+)::before \{ content: "\\(\w+)"; \}\n?')


def keep_used(site: Path, pages: list[Path]) -> None:
    folder = site / "site_libs/bootstrap"
    sources = "".join(
        f.read_text("utf-8") for f in [*pages, *site.glob("site_libs/**/*.js")]
    )
    names = set(re.findall(r"\bbi-[\w-]+", sources))
    styles = (folder / "bootstrap-icons.css").read_text("utf-8")
    styles = RULE.sub(lambda rule: rule[0] if rule[1] in names else "", styles)
    characters = ",".join(["20", *(code for _, code in RULE.findall(styles))])
    # Under new names, so that a later preview still has them all.
    fonts.cut(folder / "bootstrap-icons.woff", characters, folder / "icons.woff2")
    styles = re.sub(r"src:[^;]*;", "src: url(icons.woff2);", styles)
    (folder / "icons.css").write_text(styles, "utf-8")
    for page in pages:
        html = page.read_text("utf-8")
        page.write_text(html.replace("/bootstrap-icons.css", "/icons.css"), "utf-8")
