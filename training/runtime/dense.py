"""One layer of a neural network, as a matrix product whose sums stay in the processor's vector registers.

Unlike BLAS, it stays on the calling thread and gives a row the same result in any batch.
"""

from typing import Any

import numpy as np
from llvmlite import ir
from numba import void
from numba.core import cgutils
from numba.extending import intrinsic
from numpy.typing import NDArray

from training.runtime.compiled import vector_kernel

Matrix = NDArray[np.float32]
ROWS, LANES = 4, 16  # a block of the output fills eight AVX2 registers


def dense(inputs: Matrix, layer: Matrix, *, rectified: bool) -> Matrix:
    """`inputs @ layer[:-1] + layer[-1]`, and if `rectified` no less than 0."""
    (count, size), width = inputs.shape, layer.shape[1]
    if size != len(layer) - 1:
        raise ValueError(f"The layer takes {len(layer) - 1} inputs, not {size}.")
    padded = np.zeros((size + 1, width + -width % LANES), np.float32)
    padded[:, :width] = layer
    out = np.empty((count, padded.shape[1]), np.float32)
    _dense(np.ascontiguousarray(inputs, np.float32), padded, np.float32(0 if rectified else -np.inf), out)
    return np.ascontiguousarray(out[:, :width])


@vector_kernel
def _dense(inputs: Matrix, layer: Matrix, floor: np.float32, out: Matrix) -> None:
    last = len(inputs) - 1
    for row in range(0, last + 1, ROWS):
        rows = row, min(row + 1, last), min(row + 2, last), min(row + 3, last)
        for column in range(0, layer.shape[1], LANES):
            _block(inputs, layer, floor, out, rows, column)


@intrinsic  # type: ignore[untyped-decorator]
def _block(_: Any, inputs: Any, layer: Any, floor: Any, out: Any, rows: Any, column: Any) -> Any:
    """Fill some rows of the output for LANES columns. The compiler would keep the sums of a loop in memory."""

    def generate(context: Any, builder: Any, signature: Any, arguments: Any) -> None:
        vector = ir.VectorType(ir.FloatType(), LANES)
        values, weights, results = (context.make_array(inputs)(context, builder, arguments[k]) for k in (0, 1, 3))
        numbers, size = cgutils.unpack_tuple(builder, arguments[4]), builder.extract_value(values.shape, 1)

        def item(matrix: Any, row: Any, place: Any) -> Any:
            return cgutils.get_item_pointer(context, builder, inputs, matrix, [row, place])

        def lanes(matrix: Any, row: Any) -> Any:
            return builder.bitcast(item(matrix, row, arguments[5]), vector.as_pointer())

        def repeated(number: Any) -> Any:
            first = builder.insert_element(vector(None), number, cgutils.int32_t(0))
            return builder.shuffle_vector(first, first, ir.VectorType(cgutils.int32_t, LANES)(None))

        bias, least = builder.load(lanes(weights, size), align=4), repeated(arguments[2])
        sums = [cgutils.alloca_once_value(builder, bias) for _ in numbers]
        with cgutils.for_range(builder, size) as loop:
            slopes = builder.load(lanes(weights, loop.index), align=4)
            for row, total in zip(numbers, sums, strict=True):
                product = builder.fmul(repeated(builder.load(item(values, row, loop.index))), slopes)
                builder.store(builder.fadd(builder.load(total), product), total)
        for row, total in zip(numbers, map(builder.load, sums), strict=True):
            rectified = builder.select(builder.fcmp_ordered("<", total, least), least, total)
            builder.store(rectified, lanes(results, row), align=4)

    return void(inputs, layer, floor, out, rows, column), generate
