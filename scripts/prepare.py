"""Print the notebook that Quarto is to render for one post. engine.js calls this."""

import json
import sys
from pathlib import Path

from scripts import preview
from scripts.outputs import visible
from scripts.posts import Cell, Fault, Output, Post, new_cell, text
from scripts.refresh import (
    adopt_results,
    confirm,
    plain_endings,
    recall_results,
    version,
)

KERNEL = {"name": "python3", "display_name": "Python 3", "language": "python"}


def published_cells(path: Path) -> list[Cell]:
    """Waits for confirmed results. A draft is left empty, so that it cannot fail."""
    return [] if Post(path).draft else _cells(confirm(path))


def previewed_cells(path: Path) -> list[Cell]:
    """What was saved, at once, with a notice of anything not yet confirmed."""
    post = Post(path)
    try:
        if not (confirmed := adopt_results(post)):
            recall_results(post)
        notice = preview.notice(post, version(post), confirmed)
        cells = _cells(post)
    except Fault as fault:
        cells, notice = [], preview.fault_notice(str(fault))
    return [*cells, new_cell("raw", notice, raw_mimetype="text/html")]


def _cells(post: Post) -> list[Cell]:
    for index, part in enumerate(post.parts):
        part.outputs = [_for_quarto(output) for output in visible(part, part.outputs)]
        part.cell["metadata"]["post-part"] = index  # for download.py to find it by
    for cell in post.notebook["cells"]:
        if cell["cell_type"] == "markdown":  # a missing file would end the preview
            cell["source"] = post.with_includes(text(cell["source"])).splitlines(True)
    return post.notebook["cells"]


def _for_quarto(output: Output) -> Output:
    if output["output_type"] == "error":
        return output | {"traceback": []}  # it prints the name and the value itself
    if "text" not in output:
        return output
    return output | {"text": output["text"].splitlines(True)}


if __name__ == "__main__":
    with plain_endings():
        choose = previewed_cells if preview.previewing() else published_cells
        notebook = {
            "cells": choose(Path(sys.argv[1])),
            "metadata": {"kernelspec": KERNEL},
        }
        print(json.dumps(notebook))
