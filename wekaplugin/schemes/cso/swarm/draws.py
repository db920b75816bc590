"""Random numbers for compiled code, by way of the C functions that a numpy generator offers."""

import ctypes
from typing import Any, NamedTuple

import numpy as np
from llvmlite import ir
from numba import types
from numba.core import cgutils
from numba.extending import intrinsic

from wekaplugin.compiling import spliced


class Draws(NamedTuple):
    """Addresses within a generator, which must outlive them and serve one thread."""

    state: int
    next_uint32: int
    next_uint64: int

    @classmethod
    def of(cls, rng: np.random.Generator) -> "Draws":
        c = rng.bit_generator.ctypes
        functions = (ctypes.cast(each, ctypes.c_void_p).value or 0 for each in (c.next_uint32, c.next_uint64))
        return cls(c.state_address, *functions)


@spliced
def fill_with_permutation(order: np.ndarray, source: Draws) -> None:
    """Draw for draw, it is ``Generator.permutation``."""
    for i in range(len(order)):
        order[i] = i
    mask = 2**32 - 1
    for i in range(len(order) - 1, 0, -1):
        while mask >> 1 >= i:
            mask >>= 1
        other = i + 1
        while other > i:
            other = _draw(source.next_uint32, source.state, 32) & mask
        order[i], order[other] = order[other], order[i]


@spliced
def fill_with_bits(words: np.ndarray, source: Draws) -> None:
    for i in range(len(words)):
        words[i] = _draw(source.next_uint64, source.state, 64)


@intrinsic(prefer_literal=True)
def _draw(_: Any, function: types.Integer, state: types.Integer, bits: types.IntegerLiteral) -> Any:
    def generate(_: Any, builder: ir.IRBuilder, __: Any, values: list[ir.Value]) -> ir.Value:
        kind = ir.FunctionType(ir.IntType(bits.literal_value), [cgutils.voidptr_t])
        callee, argument = map(builder.inttoptr, values[:2], (kind.as_pointer(), cgutils.voidptr_t))
        return builder.zext(builder.call(callee, [argument]), ir.IntType(64))

    return types.int64(function, state, bits), generate
