"""Compiling kernels with numba, once per installation."""

import inspect
import logging
import re
import sys
import zlib
from collections.abc import Callable, Sequence
from functools import cache
from pathlib import Path
from typing import Any, ClassVar, TypeVar, cast

import numba
import numpy as np
from numba.core import caching, event
from numba.extending import register_jitable

log = logging.getLogger(__name__)
Function = TypeVar("Function", bound=Callable[..., Any])
REORDER = {"reassoc", "contract", "nsz", "arcp"}
IMPORT = re.compile(r"^from ([\w.]+) import (\([^)]*|.*)", re.MULTILINE)
# In a kernel, `int` leaves a small or unsigned number as it is, and mixing that with a signed one gives a float.
signed = cast(Callable[[Any], int], np.int64)


def kernel(function: Function) -> Function:
    """Compile on first use and keep the result. Kernels release the GIL, so threads run them side by side.

    A kernel allocates nothing, and so need not count references to the arrays that it passes on.
    """
    return _cached(function)


def vector_kernel(function: Function) -> Function:
    """A kernel that may reorder its sums, which lets the compiler use vector instructions."""
    return _cached(function, fastmath=REORDER)


def inline(function: Function) -> Function:
    """A small step that only kernels call, and that is compiled into them."""
    return cast(Function, register_jitable(forceinline=True, error_model="numpy", no_cfunc_wrapper=True)(function))


def writer(functions: Sequence[Callable[..., float]]) -> Callable[..., None]:
    """The step `write(out, at, *arguments)`, which puts each function's result into `out`, from position `at` on.

    A kernel cannot loop over functions, so the calls are spelled out, as `dataclasses` spells out an `__init__`.
    """
    arguments = ", ".join(inspect.signature(functions[0]).parameters)
    steps: dict[str, Any] = {f"step{k}": inline(function) for k, function in enumerate(functions)}
    lines = [f"    out[unsigned(at + {k})] = {step}({arguments})" for k, step in enumerate(steps)]
    steps |= {"unsigned": np.uint64, "__name__": functions[0].__module__}
    exec("\n".join([f"def write(out, at, {arguments}):", *lines]), steps)
    return inline(cast(Callable[..., None], steps["write"]))


def _cached(function: Function, **options: object) -> Function:
    # numba notices a change to a kernel's own file, but not to the steps that it takes from others. It names the
    # cache after the function, so a name that changes with those files keeps an upgrade from running stale code.
    function.__qualname__ += f"_{_checksum(function.__module__):x}"
    compiled = numba.njit(nogil=True, error_model="numpy", no_cfunc_wrapper=True, _nrt=False, **options)(function)
    _Notice.kernels.add(compiled)
    try:
        compiled._cache = _Cache(function)  # beside the source or, if that is read-only, in the user's cache folder
    except RuntimeError:
        _Notice.text = "Compiling kernels, as on every run until NUMBA_CACHE_DIR names a folder that can be written."
    return cast(Function, compiled)


@cache
def _checksum(module: str) -> int:
    """Of a module with kernels, and of those that it imports. Any other name gives 0."""
    file = getattr(sys.modules.get(module), "__file__", None) or ""
    source = Path(file).read_text("utf-8") if file.endswith(".py") else ""
    if module == __name__:  # it holds the compiler's options
        return zlib.crc32(source.encode())
    if f"from {__name__} import" not in source:
        return 0
    imported = [
        name
        for parent, names in IMPORT.findall(source)
        for name in (parent, *(f"{parent}.{child}" for child in re.findall(r"\w+", names)))
    ]
    return zlib.crc32(f"{source}{list(map(_checksum, imported))}".encode())


class _Cache(caching.FunctionCache):  # type: ignore[misc]
    """Loads a kernel without first setting up the compiler, which takes as long as importing pandas."""

    def load_overload(self, sig: object, target_context: object) -> object:
        with self._guard_against_spurious_io_errors():
            return self._load_overload(sig, target_context)


class _Notice(event.Listener):  # type: ignore[misc]
    """Reports the compilation of our kernels, and of no one else's."""

    text = "Compiling kernels. This happens once per installation."
    kernels: ClassVar[set[object]] = set()
    count = 0

    def on_start(self, started: event.Event) -> None:
        if started.data["dispatcher"] in self.kernels:
            self.count += 1
            if self.count == 1:
                log.warning(self.text)
            log.info("Compiling kernel %d", self.count)

    def on_end(self, _: object) -> None:
        pass


event.register("numba:compile", _Notice())
