"""A blog of someone else's: the pages here, on the project's own theme and scripts."""

import re
import shutil

import nbformat
import yaml
from nbformat.v4 import new_markdown_cell

from scripts.posts import Post
from tests.projects import ROOT, copy_project, write_post


def sample_blog(target):
    root = copy_project(target, posts=False)
    shutil.copytree(ROOT / "tests/sample/posts", root / "posts", dirs_exist_ok=True)
    shutil.copy(ROOT / "tests/sample/about.qmd", root)

    # The tour is kept as text so that it can be read, and tried as a notebook.
    tour = root / "posts/tour/index.qmd"
    cells = nbformat.v4.to_notebook_json(Post(tour).notebook).cells
    for number, cell in enumerate(cells):
        cell.id = f"cell-{number}"
    tour.unlink()
    write_post(
        root, "tour", *cells, new_markdown_cell("---\nAfter a rule: more words.")
    )

    guide = (ROOT / "docs/writing.md").read_text("utf-8")
    header, code = (
        re.search(rf"```{k}\n(.*?)\n```", guide, re.S)[1] for k in ("yaml", "python")
    )
    write_post(root, "smallest", nbformat.v4.new_raw_cell(header), code)

    settings = yaml.safe_load((root / "_quarto.yml").read_text("utf-8"))
    settings["website"]["navbar"]["right"] = [
        {"text": "About", "href": "about.qmd"},
        {"icon": "github", "href": "https://example.org/code", "aria-label": "Code"},
    ]
    (root / "_quarto.yml").write_text(yaml.safe_dump(settings))
    return root
