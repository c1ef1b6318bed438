"""Makes nbval run a post as the build does, compare figures, and let no cell off."""

from contextlib import nullcontext
from functools import partial

import pytest
from nbval.plugin import IPyNbCell

from scripts.outputs import difference
from scripts.posts import Fault, Post
from scripts.refresh import run, turn

REMEDY = "If the code is right, run `make refresh`, reread the prose, and commit."


def pytest_configure(config):
    # As in scripts/execute.py: import this src/, whichever copy is installed.
    pytest.MonkeyPatch().setenv("PYTHONPATH", str(config.rootpath / "src"))


def pytest_ignore_collect(collection_path):
    """Only what is published is checked."""
    if collection_path.is_dir():
        return None
    is_post = collection_path.match("posts/[!_.]*/index.ipynb")
    return not is_post or Post(collection_path).draft


def pytest_collection_modifyitems(items):
    for item in items:
        if isinstance(item, IPyNbCell):
            item.runtest = partial(check_cell, item)


def check_cell(item):
    notebook = item.parent
    if not hasattr(notebook, "faults"):
        notebook.faults = None
        notebook.faults = faults_by_cell(Post(item.path), notebook.kernel)
    if notebook.faults is None:
        pytest.skip("the post did not run to its end")
    if faults := notebook.faults.get(item.cell_num):
        pytest.fail("\n".join([*faults, REMEDY]), pytrace=False)


def faults_by_cell(post, kernel):
    """Runs the post whole, since a later cell can change what an earlier one shows."""
    try:
        with turn(post):
            results = run(post, kernel=nullcontext((kernel.km, kernel.kc)))
    except Fault as fault:
        raise pytest.fail.Exception(str(fault), pytrace=False) from None
    faults, code_cells = {}, 0
    for part, fresh in zip(post.parts, results, strict=True):
        code_cells += not part.expressions  # prose counts with the code above it
        if change := difference(part, fresh):
            found = faults.setdefault(max(code_cells - 1, 0), [])
            found.append(f"{post}, {part.name}: {change}")
    return faults
