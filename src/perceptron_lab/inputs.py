"""Arrays, frames and lists, turned into what the rest of the library accepts."""

from typing import Any

import numpy as np
import torch
from numpy.typing import ArrayLike
from torch import Tensor

from perceptron import check_labels, check_scores

Data = tuple[Tensor, Tensor]


def with_constant(features: ArrayLike) -> Tensor:
    """A table of features as a float64 tensor, with a last column of ones."""
    X = _table(features)
    return torch.column_stack([X, X.new_ones(len(X))])


def as_tensors(X: ArrayLike, y: ArrayLike) -> Data:
    """Tensors, arrays, frames or lists as float64 tensors that a Perceptron accepts."""
    rows = _table(X)
    labels = as_numbers(y, "labels (0/1, -1/+1 or bool)")
    check_labels(rows, labels)
    check_scores(rows @ rows.new_zeros(rows.shape[1]))  # NaN where a row has NaN or inf
    return rows, labels


def as_numbers(values: ArrayLike, name: str) -> Tensor:
    """Any array of real numbers as a float64 tensor. `name` is for the error."""
    if hasattr(values, "toarray"):
        raise ValueError(f"{name} must be dense here: convert them with .toarray()")
    refuse_false_numbers(values, name)
    array = np.asarray(detached(values))
    try:
        return torch.from_numpy(np.require(array, np.float64, ["C", "W"]))
    except (TypeError, ValueError) as error:
        raise ValueError(f"{name} must be numbers: {error}") from error


def refuse_false_numbers(values: ArrayLike, name: str) -> None:
    """Refuse what NumPy would turn into floats that mean something else."""
    if np.ma.is_masked(values):
        raise ValueError(f"{name} must be present, not masked: fill or drop the gaps")
    kinds = _kinds(detached(values))
    if "c" in kinds:
        raise ValueError(f"Complex data not supported: {name} must be real numbers")
    if "m" in kinds or "M" in kinds:
        raise ValueError(
            f"{name} must be numbers, not dates or durations. Convert them, as in "
            "(dates - dates.min()).dt.days, and fill or drop any NaT."
        )


def detached(values: ArrayLike) -> ArrayLike:
    """NumPy refuses a tensor that tracks gradients, so let go of them."""
    return values.detach() if isinstance(values, Tensor) else values


def _kinds(values: Any) -> set[str]:
    """NumPy's letter for each type of value present."""
    if hasattr(values, "columns") and hasattr(values, "iloc"):
        kinds = {dtype.kind for dtype in values.dtypes}
        if "O" not in kinds:  # the frame can tell, without being copied
            return kinds
    array: Any = values if hasattr(values, "toarray") else np.asarray(values)
    if array.dtype == object:
        return {np.dtype(kind).kind for kind in set(map(type, array.flat))}
    return {array.dtype.kind}


def _table(values: ArrayLike) -> Tensor:
    X = as_numbers(values, "features")
    if X.ndim != 2 or X.shape[1] == 0:
        raise ValueError(f"features must be rows by columns, not {tuple(X.shape)}")
    return X
