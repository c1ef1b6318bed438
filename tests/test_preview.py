"""An author's afternoon in plain `quarto preview`."""

import time

import psutil
import pytest
from nbformat.v4 import new_markdown_cell
from playwright.sync_api import expect

from tests.projects import (
    add_prose,
    copy_project,
    front,
    preview,
    read_cells,
    write_post,
)

# A run lasts until the test lets it go, so that nothing here depends on speed.
HELD = """import os, time
while not os.path.exists("../../../go"): time.sleep(0.05)
print("the answer is", open("../../data.txt").read())"""


@pytest.fixture
def page(browser):
    expect.set_options(timeout=60_000)
    with browser.new_page() as page:
        yield page
    expect.set_options(timeout=5_000)


def test_saves_show_first_and_are_confirmed_after(page, tmp_path):
    root = copy_project(tmp_path / "blog", posts=False)
    (root / "data.txt").write_text("41")
    header = front(title="Mine", draft="true")
    picture = new_markdown_cell("![](/assets/favicon.svg)")
    post = write_post(root, "mine", header, "prnt(1)", picture)
    (root / "posts/rough").mkdir()
    rough = "---\ntitle: Rough\n---\n```{python}\n#| fig-cap: Not: valid\n1\n```\n"
    (root / "posts/rough/index.qmd").write_text(rough)
    main, notice = page.locator("main"), page.locator("#run-notice")

    with preview(root) as address:
        rough = page.request.get(f"{address}posts/rough/").text()
        assert "rough/index.qmd, line 4 (1): the options are not valid" in rough
        page.goto(f"{address}posts/mine/", wait_until="commit")  # it may reload at once
        expect(main).to_contain_text("no alt text")
        expect(notice).to_contain_text(
            "mine/index.ipynb, cell 2 (prnt(1)): raised NameError"
        )
        assert "raised NameError" in root.with_suffix(".log").read_text()

        write_post(root, "mine", header, new_markdown_cell("Saved words."), HELD)
        expect(main).to_contain_text("Saved words.")
        expect(notice).to_be_visible()
        expect(notice).to_contain_text("not confirmed")
        (tmp_path / "go").touch()
        expect(main).to_contain_text("the answer is 41")
        expect(notice).to_be_hidden()

        # A second save, while Quarto is still rendering the first.
        add_prose(post, "First.")
        wait_until((root / ".stamps/rendering").exists)
        time.sleep(0.4)
        add_prose(post, "Second.")
        expect(main).to_contain_text("Second.")

        (root / "data.txt").write_text("42")
        expect(main).to_contain_text("the answer is 42")
        assert read_cells(post)[2].outputs[0].text == "the answer is 42\n"

        # A new post needs no restart, and a .qmd post does not wait for its run either.
        (tmp_path / "go").unlink()
        (root / "posts/new").mkdir()
        chunk = f"```{{python}}\n{HELD}\n```"
        (root / "posts/new/index.qmd").write_text(f"---\ntitle: Newer\n---\n{chunk}")
        expect(page.locator("h1")).to_have_text("Newer")
        expect(notice).to_contain_text("Running posts/new/index.qmd")
        (tmp_path / "go").touch()
        expect(main).to_contain_text("the answer is 42")
        (tmp_path / "go").unlink()
        (root / "data.txt").write_text("43")
        expect(notice).to_contain_text("Running posts/new/index.qmd")
        assert "Newer" in page.request.get(address).text()
        wait_until(lambda: working_in(root / "posts/new"))

    wait_until(lambda: not working_in(root))  # the run ends with the preview


def wait_until(holds):
    deadline = time.monotonic() + 60
    while not holds():
        assert time.monotonic() < deadline
        time.sleep(0.02)


def working_in(folder):
    processes = psutil.process_iter(["cwd", "cmdline"])
    return [p.info for p in processes if (p.info["cwd"] or "").startswith(str(folder))]
