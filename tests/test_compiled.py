"""The compiled sweep as a process sees it: edits, the disk cache and Ctrl-C."""

import os
import shutil
import subprocess
import sys
from functools import partial
from pathlib import Path

import numpy as np
import pytest
import torch

import perceptron
from perceptron_lab import progress
from perceptron_lab.compiling import run_compiled
from perceptron_lab.data import with_constant
from perceptron_lab.sweep import shuffle
from tests.classifiers import MARKS, X, fit, weights, y

pytestmark = MARKS
ONE_EPOCH = """
from perceptron_lab.estimator import PerceptronClassifier
model = PerceptronClassifier(1, shuffle=False, history=False)
print("weight", model.fit([[3.0], [-1.0]], [1, 0]).coef_.item())
"""
INTERRUPTED = """
import _thread, threading
from perceptron_lab.estimator import PerceptronClassifier
X, y = [[0.0], [1.0], [2.0]], [0, 1, 0]
PerceptronClassifier(1, history=False).fit(X, y)  # compile first
model = PerceptronClassifier(10**15, history=False)
threading.Timer(0.2, _thread.interrupt_main).start()
try:
    model.fit(X, y)
except KeyboardInterrupt:
    print("fitted:", hasattr(model, "coef_"))
"""
SOURCE = Path(perceptron.__file__).parent


def run_python(program, folder=SOURCE, **settings):
    """What a new process prints, with the library in `folder` and a time limit."""
    return subprocess.check_output(
        [sys.executable, "-W", "ignore", "-c", program],
        cwd=folder,
        env=os.environ | {"NUMBA_CACHE_DIR": ""} | settings,
        text=True,
        timeout=120,
    )


def test_one_edit_to_the_rule_changes_both_forms(monkeypatch):
    def only_positive_rows(score, label):
        return 1 * (label > 0)

    monkeypatch.setattr(perceptron.rule, "__code__", only_positive_rows.__code__)
    rows, labels = with_constant(X), torch.tensor(y == 2)
    total = rows[labels].sum(dim=0)
    assert torch.allclose(perceptron.Perceptron().grad(rows, labels), -total / 100)
    assert np.array_equal(weights(fit(max_iter=1, history=False))[0], total)


def test_the_disk_cache_serves_until_the_rule_is_edited_and_is_not_needed(tmp_path):
    shutil.copytree(SOURCE, tmp_path, dirs_exist_ok=True)
    run = partial(run_python, ONE_EPOCH, tmp_path, NUMBA_DEBUG_CACHE="1")
    assert "weight 3.0" in run()
    assert "data loaded" in run()

    core = tmp_path / "perceptron.py"
    core.write_text(core.read_text().replace("sign * score <= 0", "sign * score <= 9"))
    assert "weight 4.0" in run()

    # A file where each folder should be: unlike a permission, it stops root too.
    shutil.rmtree(tmp_path / "perceptron_lab/__pycache__")
    (tmp_path / "perceptron_lab/__pycache__").touch()
    assert run(HOME=str(core), XDG_CACHE_HOME=str(core)) == "weight 4.0\n"


def test_the_shuffle_is_uniform():
    random, orders = np.zeros(1, np.uint64), np.tile(np.arange(3), (6000, 1))
    for order in orders:
        run_compiled(shuffle, order, random)
    counts = np.unique(orders, axis=0, return_counts=True)[1]
    assert counts == pytest.approx([1000] * 6, rel=0.1)


@pytest.mark.parametrize("terminal", [True, False])
def test_progress_shows_only_in_a_terminal(monkeypatch, capsys, terminal):
    monkeypatch.setattr(progress, "QUIET_SECONDS", 0)
    monkeypatch.setattr(sys.stderr, "isatty", lambda: terminal)
    fit()
    assert ("epoch" in capsys.readouterr().err) == terminal


def test_ctrl_c_stops_an_endless_fit_and_leaves_no_model():
    assert run_python(INTERRUPTED) == "fitted: False\n"
