"""When a post is run, and what that does to its file."""

import os
import signal
import subprocess
import sys
import tracemalloc
from concurrent.futures import ThreadPoolExecutor

import pytest

from scripts import execute, inputs, refresh
from scripts.posts import Fault, Post
from scripts.refresh import adopt_results, confirm
from tests.projects import ROOT, add_prose, read_cells, replace, write_post

READ = "# | fig-cap: Old.\nprint(open('../../src/value.py').read())"


@pytest.fixture
def post(tmp_path):
    (tmp_path / "src").mkdir()
    (tmp_path / "src/value.py").write_text("1")
    return write_post(tmp_path, "a", READ)


def printed(post):
    return read_cells(post)[0].outputs[0].text.strip()


def runs(post):
    said = []
    confirm(post, said.append)
    return sum(line.startswith("Running") for line in said)


def test_words_and_looks_cause_no_run(post, tmp_path):
    assert runs(post) == 1 and printed(post) == "1"
    add_prose(post, "Words.")
    replace(post, "fig-cap: Old.", "fig-alt: New.")
    replace(post, '"execution_count": null', '"execution_count": 7')
    write_post(tmp_path, "another", "print(3)")
    for name in (
        "about.qmd",
        "_quarto.yml",
        "references.bib",
        "posts/a/.index.ipynb.swp",
    ):
        (tmp_path / name).write_text("")
    saved = post.read_bytes()
    assert runs(post) == 0 and post.read_bytes() == saved


def test_code_causes_a_run_and_only_a_new_result_a_write(post, tmp_path):
    confirm(post)
    (tmp_path / "src/value.py").write_text("2")
    assert runs(post) == 1 and printed(post) == "2"
    honest = post.read_bytes()
    replace(post, '"2\\n"', '"forged"')
    assert runs(post) == 0 and post.read_bytes() == honest
    replace(post, ".read()", ".read().strip()")
    written = post.stat().st_mtime_ns
    assert runs(post) == 1 and post.stat().st_mtime_ns == written


@pytest.mark.parametrize(
    "name",
    [
        "posts/a/helper.ipynb",
        "posts/a/.data",
        "posts/a/data/generated/x.txt",
        "posts/a/words.md",
    ]
    + ["posts/a/generated/x.txt", "posts/b/x.csv", "data/shared.csv", "assets/x.json"],
)
def test_any_file_that_a_cell_could_read_is_watched(tmp_path, name):
    post, file = write_post(tmp_path, "a"), tmp_path / name
    file.parent.mkdir(parents=True, exist_ok=True)
    for content in "12":
        confirm(post)
        assert adopt_results(Post(post))
        file.parent.mkdir(exist_ok=True)
        file.write_text(content)
        assert not adopt_results(Post(post))


def test_a_large_file_is_streamed_and_read_once(tmp_path, monkeypatch):
    post = write_post(tmp_path, "a")
    with (post.parent / "large").open("wb") as file:
        file.truncate(2**26)
    tracemalloc.start()
    before = inputs.inputs(Post(post))
    peak = tracemalloc.get_traced_memory()[1]
    tracemalloc.stop()
    monkeypatch.delattr(inputs.hashlib, "file_digest")
    assert peak < 2**22 and inputs.inputs(Post(post)) == before


def test_links_are_kept_and_may_dangle_or_loop(post, tmp_path):
    real = post.rename(tmp_path / "elsewhere.ipynb")
    post.symlink_to(real)
    (post.parent / "data.csv").symlink_to("gone")
    (post.parent / "loop").symlink_to(tmp_path)
    assert runs(post) == 1 and post.is_symlink() and printed(real) == "1"
    add_prose(real, "Words.")
    assert runs(post) == 0
    replace(post, "../../src/value.py", "data.csv")
    with pytest.raises(Fault, match="data.csv links to gone, which does not exist"):
        confirm(post)


@pytest.mark.parametrize(
    ("code", "cause"),
    [
        ("1 / x", "raised ZeroDivisionError"),
        ("import os; os._exit(1)", "died"),
        ("import warnings; warnings.warn('odd')", "`#| warning: false`.*odd"),
        ("# | fig-cap: Loss: it falls\nx", "not valid YAML"),
        ("# | fig-cap: It is `{python} x`.\nx", "only in the prose"),
        ("while True: pass", "still running after 1 s. If it does end"),
    ],
)
def test_a_failing_cell_is_named_and_nothing_is_written(
    tmp_path, monkeypatch, code, cause
):
    monkeypatch.setattr(execute, "LIMIT_SECONDS", 1 if "while" in code else 60)
    post = write_post(tmp_path, "broken", "x = 0", code)
    before = post.read_bytes()
    with pytest.raises(
        Fault, match=rf"(?s)^posts/broken/index.ipynb, cell 2 .*{cause}"
    ):
        confirm(post)
    assert post.read_bytes() == before


def test_a_slow_cell_is_named_and_the_newest_save_wins(tmp_path, monkeypatch):
    monkeypatch.setattr(refresh, "SLOW_SECONDS", 0.2)
    post = write_post(tmp_path, "a", "while True: pass")

    def save_on_hearing(message):
        if "cell 1 (while True: pass): still running" in message:
            write_post(tmp_path, "a", "print(2)")

    confirm(post, save_on_hearing)
    assert printed(post) == "2"


def test_prose_saved_during_a_run_is_kept(post):
    confirm(post, lambda _: add_prose(post, "Typed meanwhile."))
    assert read_cells(post)[-1].source == "Typed meanwhile." and printed(post) == "1"


def test_of_two_at_once_one_runs_and_one_waits(tmp_path):
    write = "import os; os.mkdir('generated'); open('generated/x', 'w').close()"
    post = write_post(tmp_path, "a", write)
    with ThreadPoolExecutor() as threads:
        assert sorted(threads.map(runs, [post, post])) == [0, 1]
    assert (post.parent / "generated/x").exists()


@pytest.mark.parametrize("number", [signal.SIGINT, signal.SIGTERM])
def test_an_interrupted_run_says_so_and_changes_nothing(tmp_path, number):
    interrupt = f"import os, time; os.kill(os.getppid(), {number:d}); time.sleep(60)"
    post = write_post(tmp_path, "a", "print(1)", interrupt)
    before = post.read_bytes()
    result = subprocess.run(
        [sys.executable, "-m", "scripts.refresh"],
        cwd=tmp_path,
        env=os.environ | {"PYTHONPATH": str(ROOT)},
        capture_output=True,
        text=True,
        timeout=50,
    )
    assert result.returncode == 1 and "Traceback" not in result.stderr
    assert "Stopped in posts/a/index.ipynb, cell 2" in result.stderr
    assert post.read_bytes() == before and not adopt_results(Post(post))
