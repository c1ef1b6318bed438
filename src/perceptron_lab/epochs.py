"""Sweep epoch after epoch: when to stop, the history, and which weights to keep."""

from collections.abc import Callable
from typing import NamedTuple

import numpy as np

from perceptron_lab.compiling import run_compiled
from perceptron_lab.rows import Sparse, Weights
from perceptron_lab.scoring import accuracies
from perceptron_lab.sweep import Examples, State, sweep_epochs

WORK_PER_CALL = 50_000_000  # multiplications between chances to report or to stop
# Epochs go in rounds, whose final weights are then scored in one pass over the rows.
ROUND_EPOCHS, ROUND_WEIGHTS = 64, 2**20


class Run(NamedTuple):
    updates: list[int]  # in each epoch
    accuracy: list[float]  # at the end of each epoch, if it was scored
    pocket: Weights | None  # the earliest weights with the best of those


def run_epochs(
    data: Examples,
    state: State,
    *,
    max_epochs: int,
    patience: int | None = None,
    score: bool,
    pocket: bool = False,
    report: Callable[[float], object] = lambda epochs: None,
) -> Run:
    """Advance `state` until an epoch has no update, or for `max_epochs`.

    With `patience`, stop also that many epochs after the one with the fewest updates.
    """
    models = len(state.weights.coef)
    order = np.arange(len(data.labels), dtype=np.uint32)
    longest_round = _longest_round(data, state) if score else ROUND_EPOCHS
    updates: list[int] = []
    accuracy: list[float] = []
    kept, best_accuracy = None, -1.0
    patience = int(patience or max_epochs)
    fewest, limit = np.inf, min(max_epochs, 1 + patience)
    while len(updates) < limit and fewest > 0:
        epochs = min(longest_round, limit - len(updates))
        counts, ends = _round(data, state, order, epochs, score, report)
        for count in counts:
            updates.append(count)
            if count < fewest:
                fewest = count
                limit = min(max_epochs, len(updates) + patience)
        if score:
            latest = accuracies(data, ends, float(state.reach[0]))
            accuracy += latest.tolist()
            if pocket and latest.max() > best_accuracy:
                best_accuracy, first = latest.max(), int(latest.argmax()) * models
                kept = ends.models(first, first + models).copy()
    return Run(updates, accuracy, kept)


def _longest_round(data: Examples, state: State) -> int:
    if isinstance(data.rows, Sparse):  # its time goes on the weights, not on the rows
        return 1
    return min(ROUND_EPOCHS, max(1, ROUND_WEIGHTS // state.weights.coef.size))


def _round(
    data: Examples,
    state: State,
    order: np.ndarray,
    epochs: int,
    score: bool,
    report: Callable[[float], object],
) -> tuple[list[int], Weights]:
    """Some epochs' counts of updates and, if they are to be scored, their weights."""
    n = len(order)
    models, p = state.weights.coef.shape
    copies = epochs * models if score and epochs > 1 else 0
    ends = Weights.zeros(copies, p)
    updates, scores = np.zeros(epochs, np.int64), np.empty(models)
    width = len(data.rows.values) // n if isinstance(data.rows, Sparse) else p
    stride = max(1, WORK_PER_CALL // (models * (width + 16)))
    for start in range(0, epochs * n, stride):
        stop = min(start + stride, epochs * n)
        arguments = data, state, order, scores, start, stop, updates, ends
        done = run_compiled(sweep_epochs, *arguments, BINARY=models == 1)
        report(state.visits[0] / n)
        if done and updates[done - 1] == 0:
            break
    final = ends.models(0, done * models) if copies else state.weights
    return updates[:done].tolist(), final
