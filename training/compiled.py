"""Compiling kernels with numba, once per installation."""

import logging
from collections.abc import Callable
from typing import Any, TypeVar, cast

import numba
from numba.core import event

log = logging.getLogger(__name__)
Function = TypeVar("Function", bound=Callable[..., Any])
REORDER = {"reassoc", "contract", "nsz", "arcp"}


def kernel(function: Function) -> Function:
    """Compile on first use and keep the result. Kernels release the GIL, so threads run them side by side."""
    return cast(Function, numba.njit(cache=True, nogil=True, error_model="numpy")(function))


def vector_kernel(function: Function) -> Function:
    """A kernel that may reorder its sums, which lets the compiler use vector instructions."""
    return cast(Function, numba.njit(cache=True, nogil=True, error_model="numpy", fastmath=REORDER)(function))


def bare_kernel(function: Function) -> Function:
    """A vector kernel that allocates nothing, and so need not count references to the arrays that it passes on."""
    options = {"fastmath": REORDER, "_nrt": False}
    return cast(Function, numba.njit(cache=True, nogil=True, error_model="numpy", **options)(function))


def inline(function: Function) -> Function:
    """A small step that only kernels call, and that is compiled into them."""
    return cast(Function, numba.njit(forceinline=True, error_model="numpy")(function))


class _Notice(event.Listener):  # type: ignore[misc]
    given = False

    def on_start(self, _: object) -> None:
        if not self.given:
            self.given = True
            log.warning("Compiling kernels. This happens once per installation.")

    def on_end(self, _: object) -> None:
        pass


event.register("numba:compile", _Notice())
