"""Write each post as a notebook that runs, and reads well, away from the project.

The code is the post's. The prose is read back from its page, where Quarto has already
resolved the references, citations, notes and inline results.
"""

import base64
import mimetypes
import re
import shutil
import subprocess
import sys
import tempfile
from pathlib import Path
from urllib.parse import quote, unquote, urljoin

import nbformat
from bs4 import BeautifulSoup, Tag
from nbformat.v4 import new_code_cell, new_markdown_cell, new_notebook

from scripts.addresses import published_address
from scripts.inputs import GENERATED
from scripts.outputs import visible
from scripts.posts import Part, Post
from scripts.prepare import KERNEL
from scripts.refresh import confirm

MARK = "POSTPART"
PAGE_ONLY = "script, style, button, .contents, .quarto-title-meta, .quarto-categories, "
PAGE_ONLY += ".screen-reader-only, .visually-hidden, .callout-icon-container"
HTML = "html-native_divs-native_spans"
MARKDOWN = "gfm-tex_math_gfm+tex_math_dollars"  # what Jupyter reads
LOCAL_SETUP = """\
# This copy comes from a local build. Put the path of your clone of the project here.
clone = "path/to/clone"
%pip install --quiet "{clone}"
"""


def write(posts: list[Post], site: Path) -> list[str]:
    """Returns the name of each post's notebook, which lies beside its page."""
    address = published_address()
    setup = LOCAL_SETUP
    if address and posts:
        wheel = urljoin(address, _build_wheel(posts[0].root, site))
        setup = (
            f"# The library that this post was run on.\n%pip install --quiet {wheel}\n"
        )
    names = []
    for post in posts:
        here = urljoin(address, f"posts/{quote(post.name)}/") if address else None
        cells = _cells(confirm(post.path), post.page(site), here)
        first = setup + _fetch_companions(post, site, here)
        notebook = new_notebook(cells=[new_code_cell(first.strip()), *cells])
        notebook.metadata.kernelspec = KERNEL
        for number, cell in enumerate(notebook.cells):
            cell.id = f"cell-{number}"
        names.append(f"{post.name}-index.ipynb")
        nbformat.write(notebook, post.page(site).with_name(names[-1]))
    return names


def _build_wheel(root: Path, site: Path) -> str:
    """Its path in the site. Built from a copy, so that the checkout stays clean."""
    shutil.rmtree(site / "library", ignore_errors=True)
    with tempfile.TemporaryDirectory() as copy:
        shutil.copytree(root / "src", Path(copy, "src"))
        for name in ("pyproject.toml", "README.md"):
            shutil.copy(root / name, copy)
        pip = [
            sys.executable,
            "-m",
            "pip",
            "--disable-pip-version-check",
            "wheel",
            "-q",
        ]
        options = ["--no-deps", "--no-build-isolation", "-w", str(site / "library")]
        subprocess.run([*pip, *options, copy], check=True)
    return next(site.glob("library/*.whl")).relative_to(site).as_posix()


def _fetch_companions(post: Post, site: Path, here: str | None) -> str:
    """Code that brings in the files that are published from the post's own folder."""
    folder = post.page(site).parent
    published = [file.relative_to(folder) for file in sorted(folder.rglob("*"))]
    names = [
        name.as_posix()
        for name in published
        if (post.folder / name).is_file()
        and name.parts[0] not in (GENERATED, "index_files")
    ]
    if not names:
        return ""
    local = f'Path(clone, "posts", {post.name!r}).absolute().as_uri() + "/"'
    return f"""
from pathlib import Path
from urllib.parse import quote
from urllib.request import urlretrieve

for name in {names!r}:  # the files that lie beside the post
    if not Path(name).exists():
        Path(name).parent.mkdir(parents=True, exist_ok=True)
        urlretrieve({repr(here) if here else local} + quote(name), name)
"""


def _cells(post: Post, page: Path, here: str | None) -> list[nbformat.NotebookNode]:
    soup = BeautifulSoup(page.read_text("utf-8"), "html.parser")
    main = soup.select("main")[0]
    with_output = _mark_code(soup, main, post)
    _simplify(soup, main)
    _free_from_site(main, page, here)
    pandoc = ["quarto", "pandoc", "-f", HTML, "-t", MARKDOWN, "--wrap=none"]
    prose = subprocess.check_output(pandoc, input=str(main), encoding="utf-8")
    cells, waiting = [], dict(enumerate(post.parts))
    pieces = re.split(rf"(?m)^[> ]*{MARK}(\d+)$", prose) + [str(len(post.parts))]
    for words, mark in zip(pieces[::2], pieces[1::2], strict=True):
        if words := re.sub(r"\A[>\s]*\n|\n[>\s]*\Z", "", words).strip():
            cells.append(new_markdown_cell(words))
        for index in [i for i in waiting if i <= int(mark)]:  # hidden ones have no mark
            if _runs(part := waiting.pop(index)):
                cells.append(_code_cell(part, index in with_output))
    return cells


def _runs(part: Part) -> bool:
    return bool(part.code) and part.options["eval"]


def _code_cell(part: Part, with_output: bool) -> nbformat.NotebookNode:
    cell = new_code_cell(part.code)
    if with_output:
        cell.outputs = nbformat.from_dict(visible(part, part.outputs))
    if part.options["error"]:
        cell.metadata.tags = ["raises-exception"]  # so that Run All goes on
    return cell


def _mark_code(soup: BeautifulSoup, main: Tag, post: Post) -> set[int]:
    """Put a mark and its captions in each cell's place. Returns those with output."""
    with_output = set()
    for cell in main.select("[data-post-part]"):
        index = int(str(cell["data-post-part"]))
        if not _runs(post.parts[index]):
            continue
        if cell.select(".cell-output, img"):
            with_output.add(index)
        notes = cell.select(
            "figcaption:not(.quarto-subfloat-caption), dl[class^=code-]"
        )
        cell.replace_with(soup.new_tag("p", string=f"{MARK}{index}"), *notes)
    return with_output


def _simplify(soup: BeautifulSoup, main: Tag) -> None:
    """Leave only what Markdown can say."""
    for element in main.select(PAGE_ONLY):
        element.extract()
    for code in main.select("pre.sourceCode"):
        language = [
            name
            for name in code.get_attribute_list("class")
            if "code" not in name.lower()
        ]
        code.replace_with(
            soup.new_tag(
                "pre", attrs={"class": " ".join(language)}, string=code.get_text()
            )
        )
    for number in main.select(".footnote-ref"):
        number.replace_with(f" (note {number.get_text()})")
    for number in main.select(".column-margin [id^=fn] sup:first-child"):
        number.replace_with(f"Note {number.get_text()}.")
    for tab in main.select(".panel-tabset .nav-item a"):
        title = soup.new_tag("h4", string=tab.get_text())
        main.select(str(tab["data-bs-target"]))[0].insert(0, title)
    for tabs in main.select(".nav-tabs"):
        tabs.extract()
    for aside in main.select(".callout, .column-margin [id^=fn]"):
        aside.name, aside.attrs = "blockquote", {}
    for title in main.select(".callout-title-container"):
        title.name = "strong"
    for figure in main.select("figure, figcaption"):
        figure.name = "div"


def _free_from_site(main: Tag, page: Path, here: str | None) -> None:
    """Embed the prose's pictures, and make its links absolute or else plain words."""
    for picture in main.select("img"):
        source = str(picture["src"])
        if ":" not in source and (file := page.parent / unquote(source)).is_file():
            content = base64.b64encode(file.read_bytes()).decode()
            source = f"data:{mimetypes.guess_type(file)[0]};base64,{content}"
        picture.attrs = {"src": source, "alt": str(picture.get("alt", ""))}
    for link in main.select("a"):
        target = str(link.get("href", "#"))
        if target.startswith("#") or not (here or ":" in target):
            link.unwrap()
        else:
            link.attrs = {"href": urljoin(here or "", target)}
