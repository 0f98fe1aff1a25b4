"""Small steps on bits and logarithms that kernels share."""

import math
from typing import Any

import numpy as np
from llvmlite import ir
from numba import void
from numba.extending import intrinsic

from training.runtime.compiled import inline


@intrinsic  # type: ignore[untyped-decorator]
def ones(_: Any, mask: Any) -> Any:
    """The number of bits that are set."""
    return mask(mask), lambda context, builder, signature, arguments: builder.ctpop(arguments[0])


@intrinsic  # type: ignore[untyped-decorator]
def prefetch(_: Any, array: Any, item: Any) -> Any:
    """Start fetching an item of a contiguous array, counted as if it were flat, into the processor's cache."""

    def generate(context: Any, builder: Any, _: Any, arguments: Any) -> Any:
        pointer = builder.gep(context.make_array(array)(context, builder, arguments[0]).data, [arguments[1]])
        byte, flag = ir.IntType(8).as_pointer(), ir.IntType(32)
        kind = ir.FunctionType(ir.VoidType(), [byte, flag, flag, flag])
        function = builder.module.declare_intrinsic("llvm.prefetch", [byte], kind)
        builder.call(function, [builder.bitcast(pointer, byte), flag(0), flag(3), flag(1)])

    return void(array, item), generate


@inline
def lowest(mask: int) -> int:
    """The position of the lowest bit that is set."""
    return int(ones((mask & -mask) - 1))


@inline
def bit_range(start: int, stop: int) -> int:
    """The mask of the positions from `start` up to `stop`."""
    return (1 << stop) - (1 << start)


@inline
def root(count: int) -> float:
    """The square root, in single precision."""
    return float(math.sqrt(np.float32(count)))


@inline
def log2(value: float) -> float:
    """The logarithm to within 0.002, read from the bits of a positive number. Several times quicker than libm's."""
    bits = np.float64(value).view(np.int64)
    rest = (bits & ((1 << 52) - 1)) * 2.0**-52
    return float((bits >> 52) - 1023 + rest * (1.4235 + rest * (-0.5878 + rest * 0.1643)))
