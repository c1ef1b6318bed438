"""The checks that a reviewer relies on really fail."""

import base64
import io
import re
import subprocess

import pandas as pd
import pytest
from hypothesis import given
from hypothesis import strategies as st
from matplotlib.figure import Figure
from nbformat.v4 import new_code_cell, new_markdown_cell, new_output

from scripts.addresses import profile
from scripts.outputs import difference
from scripts.posts import RUN_OPTIONS, Part
from tests.projects import copy_project, front, write_post


def figure(shift=0.0, title="loss 0.10", band=0.3):
    picture, file = Figure(), io.BytesIO()
    ax = picture.subplots(subplot_kw={"xlim": (0, 1), "ylim": (0, 1), "title": title})
    ax.scatter([0.2, 0.5 + shift], [0.3, 0.6], s=9)
    ax.axvspan(0, band, color="grey", alpha=0.05)
    picture.savefig(file)
    image = base64.b64encode(file.getvalue()).decode()
    return new_output("display_data", {"image/png": image})


def drawing(height):
    picture, file = Figure(), io.StringIO()
    picture.subplots(subplot_kw={"ylim": (0, 9)}).plot([0, height], "o-")
    picture.savefig(file, format="svg")
    return new_output("display_data", {"image/svg+xml": file.getvalue()})


def table(value):
    html = pd.DataFrame([[value]]).style.highlight_max().to_html()
    return new_output("display_data", {"text/html": html})


def printed(text):
    return new_output("stream", name="stdout", text=text)


def change(stored, fresh):
    return difference(Part({"outputs": stored}, "", "", [], RUN_OPTIONS), fresh)


def test_figures_may_differ_by_rounding_but_not_by_a_point_or_a_digit():
    assert change([figure()], [figure(shift=1e-9)]) is None
    for other in (figure(shift=0.005), figure(title="loss 0.16"), figure(band=0.4)):
        assert "figure changed" in change([figure()], [other])
    assert "nothing" in change([figure()], [])


@pytest.mark.parametrize("make", [drawing, table])
def test_random_ids_are_not_results_but_numbers_are(make):
    assert make(1) != make(1) and change([make(1)], [make(1)]) is None
    assert change([make(1)], [make(2)])


def test_an_address_is_not_a_result_but_a_number_in_hex_is():
    assert not change([printed("<A at 0x7f0011>")], [printed("<A at 0x7f0022>")])
    assert change([printed("0x7f0011")], [printed("0x7f0022")])


def test_order_counts_and_a_carriage_return_types_over():
    assert change([printed("a"), figure(), printed("b")], [printed("ab"), figure()])
    assert not change([printed("2/9 done")], [printed("1/9 done\r2/9")])


@given(st.lists(st.text("ab\r\n"), min_size=1))
def test_how_a_stream_was_flushed_does_not_count(pieces):
    assert not change([printed("".join(pieces))], list(map(printed, pieces)))


def test_nbval_names_each_kind_of_fault(tmp_path):
    def cell(source, *outputs):
        return new_code_cell(source, outputs=list(outputs))

    root = copy_project(tmp_path, posts=False)
    error = new_output("error", ename="KeyError", evalue="", traceback=[])
    redraw = f"display({dict(figure(shift=0.1).data)}, raw=True)"
    false = {"expression": "6 * 7", "result": {"data": {"text/plain": "-42"}}}
    faults = {
        "stdout output changed": cell("print(2)", printed("1\n")),
        "figure changed": cell(redraw, figure()),
        "an error is stored": cell("x = 3", error),
        "output changed": cell("# NBVAL_IGNORE_OUTPUT\nprint(2)", printed("1\n")),
        "now gives stdout": cell("# NBVAL_SKIP\nprint(2)"),
        "text/plain output changed": new_markdown_cell(
            "It is `{python} 6 * 7`.", metadata={"user_expressions": [false]}
        ),
    }
    write_post(
        root, "bad", *faults.values(), cell("print(1)", printed("1\n")), cell("")
    )
    write_post(root, "raising", "assert 1 > 2, 'a false claim'")
    write_post(root, "draft", front(draft="true"), "1 / 0")
    command = ["pytest", "--nbval", "--nbval-current-env", "posts"]
    report = subprocess.run(command, cwd=root, capture_output=True, text=True).stdout
    assert "6 failed, 2 passed" in report and "make refresh" in report
    for number, fault in enumerate(faults, 1):
        assert re.search(rf"posts/bad/index.ipynb, .*cell {number}\b.*{fault}", report)
    assert re.search(r"posts/raising/index.ipynb, cell 1 .*AssertionError", report)


def test_the_build_fails_on_bad_links_references_images_and_maths(tmp_path):
    root = copy_project(tmp_path, posts=False)
    (root / "posts/bad").mkdir()
    (root / "posts/bad/notes.qmd").write_text("Not a page.")
    faults = {
        "[a](gone.html)": "link gone.html",
        "[b](#nowhere)": "link #nowhere",
        "[c](notes.qmd)": "notes.qmd is not a page",
        "See @fig-absent.": "@fig-absent",
        "[@cover1965; @nobody]": "@nobody",
        "@alone": "@alone",
        "{{< explorer rate=1 >}}": "rate is not an option",
        "{{< explorer k=0 >}}": "k=0 needs a whole",
        "{{< explorer xor >}}": "xor is not of the form",
        "![](/assets/favicon.svg)": "no alt",
        r"${\rm sign}({\bf w})$": r"cannot typeset ${\rm sign}({\bf w})$",
        r"$${a \over b}$$": r"cannot typeset $${a \over b}$$",
        r"$$a \tag{3}$$": r"a \tag{3}",
    }
    (root / "posts/bad/index.qmd").write_text(
        "\n\n".join([front(title="Bad").source, *faults])
    )
    result = subprocess.run(
        ["quarto", "render"], cwd=root, capture_output=True, text=True
    )
    assert result.returncode != 0
    for fault in faults.values():
        assert re.search(f"posts/bad/index.html: .*{re.escape(fault)}", result.stderr)


def test_an_error_in_a_qmd_post_stops_the_build(tmp_path):
    root = copy_project(tmp_path, posts=False)
    (root / "posts/bad").mkdir()
    (root / "posts/stray.qmd").write_text("Words.")
    (root / "posts/bad/index.qmd").write_text("```{python}\n1 / 0\n```\n")
    result = subprocess.run(
        ["quarto", "render"], cwd=root, capture_output=True, text=True
    )
    assert result.returncode != 0
    assert re.search("posts/bad/index.qmd, line 1 .*ZeroDivisionError", result.stderr)
    assert "posts/stray.qmd is not published" in result.stderr


@pytest.mark.parametrize(
    ("repository", "custom", "expected"),
    [
        ("Sample/Blog", "", "https://sample.github.io/Blog/"),
        ("Sample/Sample.github.io", "", "https://sample.github.io/"),
        ("sample/blog", "https://example.org", "https://example.org/"),
    ],
)
def test_the_address_of_any_fork(repository, custom, expected):
    assert profile(repository, "abc", custom)["website"]["site-url"] == expected
