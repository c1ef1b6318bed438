"""Read posts: their settings, their cells, and the parts of them that a kernel runs.

This loads at every save, so it reads plain JSON: nbformat is slow to import.
"""

import json
import re
import textwrap
from dataclasses import dataclass
from functools import cached_property
from pathlib import Path
from typing import Any

import yaml

Cell = dict[str, Any]
Output = dict[str, Any]

FRONT_MATTER = re.compile(r"\s*---\n\s*([\w#-].*?)\n---[ \t]*$", re.S | re.M)
OPTIONS = re.compile(r"(?:#[ \t]*\|.*\n?)*")
EXPRESSION = re.compile(r"(?:^|[^`])`\{python\}[ \t]([^`\n]+)`")  # as Quarto finds them
CHUNK = re.compile(
    r"^<!--.*?-->|^([ \t]*)(```+) *\{python\b.*?\} *\n(.*?)^\1\2 *$", re.S | re.M
)
INCLUDE = re.compile(r"^\{\{< *include +[\"']?(.+?)[\"']? *>\}\} *$", re.M)
# The only options that change a run. All others are presentation.
RUN_OPTIONS = {"eval": True, "error": False, "warning": True}
FIGURE_SETTINGS = {
    "fig-width": 7,
    "fig-height": 5,
    "fig-dpi": 96,
    "fig-format": "retina",
}


class Fault(Exception):
    """Something for the author to mend. The message names the post."""


@dataclass
class Part:
    """A code cell, or a cell of prose with inline `{python}` expressions."""

    cell: Cell
    name: str
    code: str
    expressions: list[str]
    options: dict[str, bool]

    @property
    def key(self) -> str:
        """All that decides what running it does."""
        return json.dumps([self.code, self.expressions, self.options])

    @property
    def outputs(self) -> list[Output]:
        if not self.expressions:
            return self.cell.get("outputs", [])
        values = self.cell["metadata"].get("user_expressions", [])
        found = {value["expression"]: value["result"] for value in values}
        return [
            {"output_type": "display_data", "data": found[source].get("data", {})}
            for source in self.expressions
            if source in found
        ]

    @outputs.setter
    def outputs(self, outputs: list[Output]) -> None:
        if not self.expressions:
            self.cell["outputs"] = outputs
            return
        # Where Quarto looks for them.
        self.cell["metadata"]["user_expressions"] = [
            {"expression": source, "result": {"data": output["data"], "status": "ok"}}
            for source, output in zip(self.expressions, outputs, strict=False)
        ]


class Post:
    """posts/<name>/index.ipynb or index.qmd, as it was when this was made."""

    def __init__(self, path: Path) -> None:
        self.path = path.absolute()
        self.folder, self.root = self.path.parent, self.path.parents[2]
        self.name = self.folder.name
        self.saved = self.path.read_bytes()

    def __str__(self) -> str:
        return self.path.relative_to(self.root).as_posix()

    def page(self, site: Path) -> Path:
        return site / "posts" / self.name / "index.html"

    @cached_property
    def notebook(self) -> dict[str, Any]:
        try:
            if self.path.suffix == ".ipynb":
                return json.loads(self.saved)
            cells = _split(self.with_includes(self.saved.decode("utf-8-sig")))
        except ValueError as error:
            raise Fault(f"{self} cannot be read: {error}") from None
        return {"cells": cells, "metadata": {}, "nbformat": 4, "nbformat_minor": 4}

    @cached_property
    def settings(self) -> dict[str, Any]:
        """The front matter, over what the post inherits, with `execute:` merged in."""
        files = [self.root / "_quarto.yml", self.folder.parent / "_metadata.yml"]
        files.append(self.folder / "_metadata.yml")
        layers = [file.read_text("utf-8") for file in files if file.exists()]
        prose = [c for c in self.notebook["cells"] if c["cell_type"] != "code"]
        matches = (FRONT_MATTER.match(text(cell["source"])) for cell in prose[:1])
        layers += [match[1] for match in matches if match]
        settings: dict[str, Any] = {}
        for layer in layers:
            given = self._yaml(layer, "the front matter")
            settings |= given | (given.get("execute") or {})
        return settings

    @property
    def draft(self) -> bool:
        try:
            listed = self.settings.get("website", {}).get("drafts", [])
        except Fault:  # a draft may be too rough to read
            return re.search(rb"draft: *true", self.saved) is not None
        return self.settings.get("draft") is True or str(self) in listed

    @cached_property
    def parts(self) -> list[Part]:
        parts = self._figure_settings()
        for number, cell in enumerate(self.notebook["cells"], 1):
            source, line = text(cell["source"]), cell["metadata"].get("line")
            place = f"line {line}" if self.path.suffix == ".qmd" else f"cell {number}"
            if cell["cell_type"] == "code":
                header, code = split_options(source)
                name = f"{place} ({code.strip().partition(chr(10))[0][:40]})"
                given = self._yaml(re.sub(r"(?m)^#[ \t]*\| ?", "", header), name)
                parts.append(Part(cell, name, code, [], self._options(given)))
            elif found := [match.strip() for match in EXPRESSION.findall(source)]:
                name = f"the prose at {place}"
                parts.append(Part(cell, name, "", found, self._options({})))
        return parts

    def _figure_settings(self) -> list[Part]:
        """A hidden first cell for a .qmd post. As in Quarto, a notebook has none."""
        given = {k: v for k, v in self.settings.items() if k in FIGURE_SETTINGS}
        if not given or self.path.suffix != ".qmd":
            return []
        width, height, dpi, kind = (FIGURE_SETTINGS | given).values()
        rc = {"figure.figsize": (width, height), "figure.dpi": dpi}
        code = f"%config InlineBackend.rc = {rc!r}\n"
        code += f"%config InlineBackend.figure_formats = {[kind]!r}"
        return [
            Part(new_cell("code", code), "its figure settings", code, [], RUN_OPTIONS)
        ]

    def _options(self, given: dict[str, Any]) -> dict[str, bool]:
        chosen = RUN_OPTIONS | self.settings | given
        return {name: bool(chosen[name]) for name in RUN_OPTIONS}

    def _yaml(self, source: str, where: str) -> dict[str, Any]:
        if EXPRESSION.search(source):
            raise Fault(f"{self}, {where}: `{{python}}` works only in the prose.")
        try:
            given = yaml.load(source, yaml.CSafeLoader)
        except (yaml.YAMLError, ValueError) as error:
            raise Fault(
                f"{self}, {where}: the options are not valid YAML. "
                f"A value with a colon needs quotes around it.\n{error}"
            ) from None
        return given if isinstance(given, dict) else {}

    def with_includes(self, source: str) -> str:
        def included(match: re.Match[str]) -> str:
            base = self.root if match[1].startswith("/") else self.folder
            file = base / match[1].lstrip("/")
            if not file.is_file():
                raise Fault(f"{self} includes {match[1]}, which does not exist.")
            return self.with_includes(file.read_text("utf-8-sig"))

        return INCLUDE.sub(included, source.replace("\r\n", "\n"))


def post_files(root: Path = Path()) -> list[Path]:
    # Like Quarto, pass over folders that start with _ or a dot.
    files = root.glob("posts/[!_.]*/index.*")
    return sorted(file for file in files if file.name in ("index.ipynb", "index.qmd"))


def all_posts(root: Path = Path()) -> list[Post]:
    return [Post(file) for file in post_files(root)]


def text(value: Any) -> str:
    """A notebook's text, which is stored as a string or as a list of lines."""
    if isinstance(value, list) and all(isinstance(line, str) for line in value):
        return "".join(value)
    return value if isinstance(value, str) else json.dumps(value, sort_keys=True)


def split_options(source: str) -> tuple[str, str]:
    """A code cell's leading `#|` lines, and the rest."""
    source = source.lstrip("\n")
    end = OPTIONS.match(source).end()  # type: ignore[union-attr]
    return source[:end], source[end:].strip("\n")


def new_cell(kind: str, source: str, **metadata: object) -> Cell:
    cell = {"cell_type": kind, "source": source.splitlines(True), "metadata": metadata}
    return cell | {"outputs": [], "execution_count": None} if kind == "code" else cell


def _split(source: str) -> list[Cell]:
    """A .qmd file as cells."""
    cells, start = [], 0

    def add(kind: str, content: str, at: int, **metadata: str) -> None:
        line = source.count("\n", 0, at) + 1
        cells.append(new_cell(kind, content, line=line, **metadata))

    if match := FRONT_MATTER.match(source):
        add("raw", match[0], 0)
        start = match.end()
    for chunk in CHUNK.finditer(source, start):
        if chunk[0].startswith("<!--"):  # a chunk inside a comment is not run
            continue
        add("markdown", source[start : chunk.start()], start)
        indent = {"md-indent": chunk[1]} if chunk[1] else {}
        add("code", textwrap.dedent(chunk[3]).rstrip(), chunk.start(), **indent)
        start = chunk.end()
    add("markdown", source[start:], start)
    return cells


if __name__ == "__main__":
    drafts = [f"posts/{post.name}" for post in all_posts() if post.draft]
    print(",".join(["_site", *drafts]))  # what the linter is to pass over
