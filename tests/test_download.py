"""A post's download runs and reads well away from the project."""

import os
import re
import subprocess
import sysconfig
import venv

import pytest

from scripts.posts import Post
from tests.projects import ROOT, read_cells
from tests.test_reading import COURSE

pytestmark = pytest.mark.xdist_group("site")
RUN_ALL = (
    "import sys, nbclient, nbformat; nbclient.execute(nbformat.read(sys.argv[1], 4))"
)


@pytest.mark.parametrize("path", COURSE)
def test_it_has_all_the_posts_code_and_none_of_quartos_markup(site, path):
    (file,) = (site / path).glob("*.ipynb")
    _, *cells = read_cells(file)
    code = [part.code for part in Post(ROOT / path / "index.ipynb").parts if part.code]
    assert [cell.source for cell in cells if cell.cell_type == "code"] == code
    prose = "\n".join(cell.source for cell in cells if cell.cell_type == "markdown")
    assert not re.search(r"@\w|:::|\{\{<|\{python\}|\[\^|\]\(\.|POSTPART|\\\[", prose)
    assert (
        re.search(r"Figure.1: ", prose)
        and "## References" in prose
        and "doi.org" in prose
    )


def test_it_runs_after_installing_the_library_from_the_site(visit, tmp_path):
    page = visit(COURSE[0])
    link = page.get_by_text("Download this post")
    assert link.bounding_box()["y"] < 400
    with page.expect_download() as download:
        link.click()
    download.value.save_as(tmp_path / "empty/post.ipynb")

    # A new environment without the library. It borrows the rest, to save minutes.
    venv.create(tmp_path / "env", symlinks=True)
    (packages,) = tmp_path.glob("env/lib/*/site-packages")
    (packages / "borrowed.pth").write_text(sysconfig.get_path("purelib"))
    python = tmp_path / "env/bin/python"
    environment = os.environ | {"PYTHONPATH": "", "PIP_NO_INDEX": "1"}
    environment["PATH"] = f"{python.parent}{os.pathsep}{os.environ['PATH']}"

    def run(*arguments):
        command = [python, "-c", *arguments]
        return subprocess.run(
            command, cwd=tmp_path / "empty", env=environment
        ).returncode

    assert run("import perceptron") != 0
    assert run(RUN_ALL, "post.ipynb") == 0
    assert (packages / "perceptron.py").read_bytes() == (
        ROOT / "src/perceptron.py"
    ).read_bytes()
