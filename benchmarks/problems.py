"""Seeded classification problems to time."""

import numpy as np
from scipy import sparse
from sklearn.feature_extraction.text import TfidfTransformer


def gaussian(
    n: int, p: int, classes: int, noise: float = 0.1, dtype: str = "float64"
) -> tuple[np.ndarray, np.ndarray]:
    """Rows labelled by a linear model, with a share `noise` of the labels redrawn."""
    rng = np.random.default_rng(0)
    X = rng.normal(size=(n, p)).astype(dtype, copy=False)
    y = (X @ rng.normal(size=(p, classes))).argmax(axis=1)
    return X, np.where(rng.random(n) < noise, rng.integers(classes, size=n), y)


def text(
    n: int, words: int, p: int, classes: int, hashed: bool
) -> tuple[sparse.csr_matrix, np.ndarray]:
    """Tf-idf of documents of about this many words, which follow Zipf's law.

    Each class has its own choice for one word in twenty, and 5% of labels are redrawn.
    As from scikit-learn's vectorizers, only hashed rows have their columns in order.
    """
    rng = np.random.default_rng(0)
    y = rng.integers(classes, size=n)
    document = np.repeat(np.arange(n), 1 + rng.geometric(1 / words, n))
    rank = (p ** rng.random(len(document))).astype(int) - 1
    topical = rng.random(len(rank)) < 0.05
    rank = (rank + topical * 100 * (1 + y[document])) % p
    counts = sparse.csr_matrix((np.ones(len(rank)), (document, rank)), (n, p))
    X = TfidfTransformer().fit_transform(counts)
    columns = rng.permutation(p).astype(np.int32)[X.indices]
    X = sparse.csr_matrix((X.data, columns, X.indptr), (n, p))
    if hashed:
        X.sort_indices()
    return X, np.where(rng.random(n) < 0.05, rng.integers(classes, size=n), y)
