"""Hints that ask for memory ahead of its use. They change the speed and nothing else.

Shuffled rows, and the weights of a large vocabulary, lie where the processor cannot
guess. Without these, such a sweep spends half its time waiting.
"""

from collections.abc import Callable
from typing import Any

import numpy as np
from llvmlite import ir
from numba import njit, types
from numba.extending import intrinsic

CACHE_BYTES = 2**21  # weights no larger than this are at hand already


@njit(forceinline=True)
def fetch_weights(columns: np.ndarray | None, coef: np.ndarray) -> None:
    """Ask for the start, the middle and the end of each of these features' weights."""
    if columns is not None and coef.nbytes > CACHE_BYTES:
        width = coef.strides[1]
        for j in columns:
            start = np.intp(coef.ctypes.data) + np.intp(j) * width
            _prefetch(start)
            _prefetch(start + width // 2)
            _prefetch(start + width - 1)


@njit(forceinline=True)
def fetch_row(values: np.ndarray, columns: np.ndarray | None) -> None:
    """Ask for the start of a row, from which the processor can guess the rest."""
    if columns is None:
        fetch(values, min(values.nbytes, 512))
    else:  # a length that varied from row to row would cost a missed branch
        fetch(values, 256)
        fetch(columns, 128)


@njit(forceinline=True)
def fetch(array: np.ndarray, size: int) -> None:
    """Ask for the first `size` bytes. Asking past the end does no harm."""
    for offset in range(0, size, 64):
        _prefetch(array.ctypes.data + offset)
    _prefetch(array.ctypes.data + size - 1)


def _instruction(typing_context: Any, address: Any) -> tuple[Any, Callable[..., None]]:
    """The processor's prefetch instruction, for which numba has no function."""

    def generate(context: Any, builder: Any, signature: Any, arguments: Any) -> None:
        pointer, flag = ir.IntType(8).as_pointer(), ir.IntType(32)
        kind = ir.FunctionType(ir.VoidType(), [pointer, flag, flag, flag])
        function = builder.module.declare_intrinsic("llvm.prefetch", [pointer], kind)
        read, keep, data = flag(0), flag(3), flag(1)
        target = builder.inttoptr(arguments[0], pointer)
        builder.call(function, [target, read, keep, data])

    return types.void(types.intp), generate


_prefetch: Any = intrinsic(_instruction)
