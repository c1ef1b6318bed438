"""Seeded data sets.

Each generator returns X, in float64 with the constant column last, and y, in 0/1.
"""

import numpy as np
import torch

from perceptron_lab.inputs import Data, as_numbers, as_tensors, detached, with_constant

__all__ = ["separable", "overlapping", "xor"]
__all__ += ["with_constant", "as_tensors", "as_numbers", "detached"]  # for other data


def separable(
    n: int = 300, features: int = 2, *, margin: float = 0.2, seed: int = 0
) -> Data:
    """Two clouds, every row at least `margin` from a random unit separator."""
    if not 0 < margin < np.inf:
        raise ValueError(f"margin must be positive and finite, not {margin}")
    rng = np.random.default_rng(seed)
    y = _balanced_labels(n, features)
    normal = rng.normal(size=features)
    normal /= np.linalg.norm(normal)
    offset = rng.uniform(-0.5, 0.5)
    points = rng.normal(size=(n, features))
    along = points @ normal
    # The separator is (normal, -offset), so making it a unit vector shrinks the gap.
    gap = margin * np.hypot(1, offset)
    moved = offset + (2 * y - 1) * (gap + np.abs(along))
    points += np.outer(moved - along, normal)
    return with_constant(points), torch.from_numpy(y)


def overlapping(
    n: int = 300, features: int = 2, *, noise: float = 0.5, seed: int = 0
) -> Data:
    """Gaussian clouds at (0, ..., 0) and (1, ..., 1): separable only by chance."""
    y = _balanced_labels(n, features)
    points = np.random.default_rng(seed).normal(y[:, None], noise, (n, features))
    return with_constant(points), torch.from_numpy(y)


def xor(n: int = 300, *, noise: float = 0.25, seed: int = 0) -> Data:
    """Clouds at the four corners (±1, ±1), labelled 1 where the signs differ."""
    y = _balanced_labels(n, 2)
    corners = np.resize([[-1, -1], [-1, 1], [1, 1], [1, -1]], (n, 2))
    points = np.random.default_rng(seed).normal(corners, noise)
    return with_constant(points), torch.from_numpy(y)


def _balanced_labels(n: int, features: int) -> np.ndarray:
    if n < 2 or features < 1:
        raise ValueError(f"need at least 2 rows and 1 feature, not {n} and {features}")
    return np.arange(n) % 2
