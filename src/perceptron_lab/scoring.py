"""Scores, predictions and accuracy, a block of rows at a time.

A matrix product rounds differently for different shapes. So close calls are decided by
`careful_dot`, as in training, and a row gets one prediction in any company.
"""

from collections.abc import Iterator

import numpy as np

from perceptron_lab.compiling import run_compiled
from perceptron_lab.prefetch import fetch_weights
from perceptron_lab.rows import (
    Rows,
    Sparse,
    Weights,
    careful_dot,
    dots,
    rounding,
    row,
    row_count,
    some_rows,
)
from perceptron_lab.sweep import Examples

BLOCK_SCORES, BLOCK_FEATURES = 2**15, 2**18  # so that a block stays in the cache


def predictions(
    rows: Rows, weights: Weights, reach: float
) -> Iterator[tuple[slice, np.ndarray, np.ndarray]]:
    """For each block: where it lies, its scores by model, and its classes by index."""
    for part, block in _blocks(rows, weights):
        scores, winners = _classify(block, weights, 1, rounding(block), reach)
        yield part, scores, winners[0]


def accuracies(data: Examples, ends: Weights, reach: float) -> np.ndarray:
    """The weighted accuracy of several epochs' models, in one pass over the rows."""
    models = len(data.class_weights)
    by_class = data.class_weights[0] if models == 1 else data.class_weights[:, 1]
    correct, total = np.zeros(len(ends.coef) // models), 0.0
    for part, block in _blocks(data.rows, ends):
        _, winners = _classify(block, ends, len(correct), data.rounding, reach)
        labels = data.labels[part].astype(np.intp)
        importance = by_class.take(labels)
        if len(data.sample_weights):
            importance *= data.sample_weights[part]
        correct += (winners == labels) @ importance
        total += importance.sum()
    return correct / (total or np.nan)


def _blocks(rows: Rows, weights: Weights) -> Iterator[tuple[slice, Rows]]:
    models, p = weights.coef.shape
    size = BLOCK_SCORES // models
    if not isinstance(rows, Sparse):
        size = min(size, BLOCK_FEATURES // p)
    # Large weights need many rows to repay the reading of them. But float32 is copied.
    most = 2048 if getattr(rows, "dtype", None) == np.float64 else 256
    size = max(size, min(16 * models, p, most), 16)
    for start in range(0, row_count(rows), size):
        yield slice(start, start + size), some_rows(rows, start, start + size)


def _classify(
    rows: Rows, weights: Weights, classifiers: int, rounding: float, reach: float
) -> tuple[np.ndarray, np.ndarray]:
    """Every model's score for each row, and every classifier's choice of class."""
    n, (models, p) = row_count(rows), weights.coef.shape
    # With long rows and few models, BLAS spends most of its time repacking the rows.
    few_and_long = models <= 16 and p >= 64 and weights.coef.flags.c_contiguous
    if isinstance(rows, Sparse) or few_and_long and rows.flags.c_contiguous:
        scores = np.empty((models, n))
        run_compiled(_products, rows, weights.coef, np.empty(models), scores)
    else:
        with np.errstate(over="ignore", invalid="ignore"):
            scores = weights.coef @ rows.astype(float, copy=False).T
    winners, top = np.empty((classifiers, n), np.intp), np.empty((2, n))
    run_compiled(_choose, rows, weights, rounding * reach, scores, winners, top)
    return scores, winners


def _products(
    rows: Rows, coef: np.ndarray, scratch: np.ndarray, products: np.ndarray
) -> None:
    n = products.shape[1]
    for i in range(n):
        fetch_weights(row(rows, min(i + 1, n - 1))[1], coef)
        values, columns = row(rows, i)
        dots(values, columns, coef, scratch, len(coef))
        for m in range(len(coef)):
            products[m, i] = scratch[m]


def _choose(
    rows: Rows,
    weights: Weights,
    doubt: float,
    scores: np.ndarray,
    winners: np.ndarray,
    top: np.ndarray,
) -> None:
    """Add the intercepts and find the winners. `top` is scratch."""
    models = len(scores) // len(winners)
    for c in range(len(winners)):
        own = range(c * models, (c + 1) * models)
        for m in own:
            intercept = weights.intercept[m]
            for i in range(scores.shape[1]):
                scores[m, i] += intercept
        if _rank(scores[own.start : own.stop], doubt, winners[c], top[0], top[1]):
            for i in range(scores.shape[1]):
                if _is_close(top[0, i], top[1, i], doubt):
                    values, columns = row(rows, i)
                    for m in own:
                        beaten = -np.inf < scores[m, i] < top[0, i] - 2 * doubt
                        if not beaten:
                            scores[m, i] = careful_dot(values, columns, weights, m)
            _rank(scores[own.start : own.stop], doubt, winners[c], top[0], top[1])


def _rank(
    scores: np.ndarray,
    doubt: float,
    winners: np.ndarray,
    best: np.ndarray,
    second: np.ndarray,
) -> int:
    """Each row's first class with the top score. Returns the number of close calls."""
    lone = int(len(scores) == 1)  # then it stands for class 1, and class 0 scores zero
    for i in range(len(winners)):
        winners[i], best[i], second[i] = 0, 0.0 if lone else -np.inf, -np.inf
    for m in range(len(scores)):
        for i in range(len(winners)):  # innermost, so that it takes many rows at once
            score, leader, winner = scores[m, i], best[i], winners[i]
            winners[i] = m + lone if score > leader else winner
            best[i] = max(score, leader)
            second[i] = max(min(score, leader), second[i])
    close = 0
    for i in range(len(winners)):
        close += _is_close(best[i], second[i], doubt)
    return close


def _is_close(best: float, second: float, doubt: float) -> bool:
    clear = (best - second > 2 * doubt) & (best - second < np.inf)  # False for NaN
    return not clear
