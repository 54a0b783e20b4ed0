"""Loops that are written once, and run compiled by Numba or as plain Python.

Loading Numba takes longer than interpreting one review, so a command with that
little to do runs `interpreted()`.
"""

from collections.abc import Callable, Iterator
from contextlib import contextmanager
from contextvars import ContextVar
from functools import cache, wraps
from typing import Any, TypeVar, cast

import numpy as np

Function = TypeVar("Function", bound=Callable[..., Any])

_interpreting = ContextVar("interpreting", default=False)
_unregistered: list[Callable[..., Any]] = []


def kernel(function: Function) -> Function:
    """Compile `function` when it is first called, and keep the result on disk."""

    @wraps(function)
    def run(*args: Any) -> Any:
        return (function if _interpreting.get() else _compiled(function))(*args)

    return cast(Function, run)


def subroutine(function: Function) -> Function:
    """Let kernels call `function`."""
    _unregistered.append(function)
    return function


@contextmanager
def interpreted() -> Iterator[None]:
    token = _interpreting.set(True)
    try:
        with np.errstate(over="ignore"):  # hashes wrap around on purpose
            yield
    finally:
        _interpreting.reset(token)


@cache
def _compiled(function: Callable[..., Any]) -> Any:
    from numba import njit
    from numba.extending import register_jitable

    while _unregistered:
        register_jitable(inline="always")(_unregistered.pop())
    try:
        return njit(cache=True, error_model="numpy")(function)
    except RuntimeError:  # neither the package nor the user's cache is writable
        return njit(error_model="numpy")(function)
