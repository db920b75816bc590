"""A vector of float32 lanes for numba, which cannot otherwise keep one in registers.

Only portable LLVM operations are used, so the same source becomes AVX-512, AVX2 or NEON code. Operators take
two vectors, or a vector and a number. Nothing checks bounds.
"""

import operator
from collections.abc import Callable
from typing import Any

from llvmlite import ir
from numba import config, njit, types
from numba.core import cgutils, codegen
from numba.extending import intrinsic, lower_builtin, models, register_model, type_callable

LANES = 16 if "+avx512f" in (config.CPU_FEATURES or codegen.get_host_cpu_features()) else 8
"""A width at which about a dozen vectors fit in the registers. No result may depend on it."""

BIAS = 127
"""What float32 adds to an exponent to store it."""

_FLOAT, _INT = ir.FloatType(), ir.IntType(32)

# Minimax fits, within 3e-6: 2^f on [-1/2, 1/2], and log2(1 + f) / f on [0, 1].
_EXP2 = (0.999999261, 0.693121808, 0.240247449, 0.0559179166, 0.00957012067)
_LOG2 = (1.44255313, -0.718281728, 0.458269805, -0.279535883, 0.123449204, -0.0264565978)
_ROUNDER = 1.5 * 2**23  # adding it leaves the nearest integer in a float's lowest bits


# Arrays pass between the kernel's functions millions of times: counting references would take an atomic
# operation each time. Such a function cannot allocate, so its caller lends it a workspace.
compiled: Any = njit(
    nogil=True,
    error_model="numpy",
    no_cpython_wrapper=True,
    no_cfunc_wrapper=True,
    forceinline=True,
    _nrt=False,
)

_intrinsic: Any = intrinsic(prefer_literal=True)  # lane counts must be known at compile time


class Vector(types.Type):
    def __init__(self, lanes: int) -> None:
        self.lanes = lanes
        super().__init__(f"float32x{lanes}")


@register_model(Vector)
class _VectorModel(models.PrimitiveModel):
    def __init__(self, manager: Any, kind: Vector) -> None:
        super().__init__(manager, kind, ir.VectorType(_FLOAT, kind.lanes))


class _Emitter:
    """Writes the LLVM instructions of one operation on vectors of one width."""

    def __init__(self, builder: ir.IRBuilder, lanes: int) -> None:
        self.ir = builder
        self.lanes = lanes
        self.floats, self.ints = ir.VectorType(_FLOAT, lanes), ir.VectorType(_INT, lanes)

    def float(self, value: float) -> ir.Value:
        return ir.Constant(self.floats, [value] * self.lanes)

    def int(self, value: int) -> ir.Value:
        return ir.Constant(self.ints, [value] * self.lanes)

    def shuffle(self, vector: ir.Value, lanes: list[Any]) -> ir.Value:
        return self.ir.shuffle_vector(vector, vector, ir.Constant(ir.VectorType(_INT, len(lanes)), lanes))

    def spread(self, scalar: ir.Value) -> ir.Value:
        first = self.ir.insert_element(ir.Constant(self.floats, ir.Undefined), scalar, _INT(0))
        return self.shuffle(first, [0] * self.lanes)

    def fma(self, a: ir.Value, b: ir.Value, c: ir.Value) -> ir.Value:
        signature = ir.FunctionType(self.floats, [self.floats] * 3)
        name = f"llvm.fmuladd.v{self.lanes}f32"
        return self.ir.call(cgutils.get_or_insert_function(self.ir.module, signature, name), [a, b, c])

    def maximum(self, a: ir.Value, b: ir.Value) -> ir.Value:
        return self.ir.select(self.ir.fcmp_ordered(">", a, b), a, b)

    def polynomial(self, x: ir.Value, coefficients: tuple[Any, ...]) -> ir.Value:
        result = self.float(coefficients[-1])
        for coefficient in coefficients[-2::-1]:
            result = self.fma(result, x, self.float(coefficient))
        return result

    def fold(self, combine: Callable[..., ir.Value], vector: ir.Value) -> ir.Value:
        """By halves, so that the order of a sum is the same on every processor."""
        while (half := vector.type.count // 2) > 0:
            vector = combine(*(self.shuffle(vector, list(range(at, at + half))) for at in (0, half)))
        return self.ir.extract_element(vector, _INT(0))

    def exponent(self, x: ir.Value) -> ir.Value:
        biased = self.ir.lshr(self.ir.bitcast(x, self.ints), self.int(23))
        return self.ir.sitofp(self.ir.sub(biased, self.int(BIAS)), self.floats)

    def tally(self, counts: ir.Value, x: ir.Value) -> ir.Value:
        biased = self.ir.lshr(self.ir.bitcast(x, self.ints), self.int(23))
        return self.ir.bitcast(self.ir.add(self.ir.bitcast(counts, self.ints), biased), self.floats)

    def mantissa(self, x: ir.Value) -> ir.Value:
        fraction = self.ir.and_(self.ir.bitcast(x, self.ints), self.int(2**23 - 1))
        return self.ir.bitcast(self.ir.or_(fraction, self.int(BIAS << 23)), self.floats)

    def log2(self, x: ir.Value) -> ir.Value:
        fraction = self.ir.fsub(self.mantissa(x), self.float(1))
        return self.fma(self.polynomial(fraction, _LOG2), fraction, self.exponent(x))

    def exp2(self, x: ir.Value) -> ir.Value:
        rounded = self.ir.fadd(x, self.float(_ROUNDER))
        fraction = self.ir.fsub(x, self.ir.fsub(rounded, self.float(_ROUNDER)))
        power = self.ir.shl(self.ir.bitcast(rounded, self.ints), self.int(23))
        bits = self.ir.add(self.ir.bitcast(self.polynomial(fraction, _EXP2), self.ints), power)
        return self.ir.bitcast(bits, self.floats)

    def argmax(self, x: ir.Value) -> ir.Value:
        is_top = self.ir.fcmp_unordered("==", x, self.spread(self.fold(self.maximum, x)))
        mask = self.ir.zext(self.ir.bitcast(is_top, ir.IntType(self.lanes)), ir.IntType(64))
        return self.ir.cttz(mask, cgutils.true_bit)


def _vector_among(*operands: types.Type) -> Vector | None:
    """None unless they are vectors of one width, and numbers."""
    vector = next((kind for kind in operands if isinstance(kind, Vector)), None)
    return vector if all(kind == vector or isinstance(kind, types.Number) for kind in operands) else None


def _generator(emit: Callable[..., ir.Value]) -> Callable[..., ir.Value]:
    """Numba's form of ``emit(emitter, *vectors)``. A number is spread over the lanes."""

    def generate(context: Any, builder: ir.IRBuilder, signature: Any, values: list[ir.Value]) -> ir.Value:
        vector = _vector_among(*signature.args)
        assert vector is not None
        emitter = _Emitter(builder, vector.lanes)
        vectors = [
            value if kind == vector else emitter.spread(context.cast(builder, value, kind, types.float32))
            for kind, value in zip(signature.args, values, strict=True)
        ]
        return emit(emitter, *vectors)

    return generate


def _operation(emit: Callable[..., ir.Value], arity: int = 1, returns: types.Type | None = None) -> Any:
    def define(*operands: types.Type) -> Any:
        vector = _vector_among(*operands)
        return None if vector is None else ((returns or vector)(*operands), _generator(emit))

    typers = (lambda _, a: define(a), lambda _, a, b: define(a, b), lambda _, a, b, c: define(a, b, c))
    return _intrinsic(typers[arity - 1])


fma = _operation(_Emitter.fma, 3)
maximum = _operation(_Emitter.maximum, 2)
minimum = _operation(lambda e, a, b: e.ir.select(e.ir.fcmp_ordered("<", a, b), a, b), 2)
greater = _operation(lambda e, a, b: e.ir.uitofp(e.ir.fcmp_ordered(">", a, b), e.floats), 2)  # 1 or 0
exp2 = _operation(_Emitter.exp2)  # for lanes from -125 to 127
log2 = _operation(_Emitter.log2)  # for lanes above 0, as are the next two
mantissa = _operation(_Emitter.mantissa)
tally = _operation(_Emitter.tally, 2)  # adds BIAS + the exponent to lanes that hold integers in their bits
tallied = _operation(lambda e, counts: e.ir.sitofp(e.ir.bitcast(counts, e.ints), e.floats))
highest = _operation(lambda e, x: e.fold(e.maximum, x), returns=types.float32)
total = _operation(lambda e, x: e.fold(e.ir.fadd, x), returns=types.float32)
argmax = _operation(_Emitter.argmax, returns=types.int64)  # the first of equals


def _overload_operator(symbols: tuple[Any, ...], instruction: str) -> None:
    """Lowered directly: ``numba.extending.overload`` would compile a function for each pair of types."""
    generate = _generator(lambda e, a, b: getattr(e.ir, instruction)(a, b))
    for symbol in symbols:
        type_callable(symbol)(lambda _: lambda a, b: _vector_among(a, b))
        for operands in ((Vector, Vector), (Vector, types.Number), (types.Number, Vector)):
            lower_builtin(symbol, *operands)(generate)


_overload_operator((operator.add, operator.iadd), "fadd")
_overload_operator((operator.sub, operator.isub), "fsub")
_overload_operator((operator.mul, operator.imul), "fmul")
_overload_operator((operator.truediv,), "fdiv")


@_intrinsic
def full(_: Any, value: types.Number, lanes: types.IntegerLiteral) -> Any:
    """`value` in every lane."""

    def generate(context: Any, builder: ir.IRBuilder, _: Any, values: list[ir.Value]) -> ir.Value:
        return _Emitter(builder, lanes.literal_value).spread(
            context.cast(builder, values[0], value, types.float32)
        )

    return Vector(lanes.literal_value)(value, lanes), generate


@_intrinsic
def load(_: Any, array: types.Array, index: types.Type, lanes: types.IntegerLiteral) -> Any:
    """The lanes that start at `index` of a contiguous float32 array. Indices left out are 0."""
    vector = Vector(lanes.literal_value)

    def generate(context: Any, builder: ir.IRBuilder, signature: Any, values: list[ir.Value]) -> ir.Value:
        return builder.load(_address(context, builder, signature, values, vector), align=4)

    return vector(array, index, lanes), generate


@_intrinsic
def store(_: Any, array: types.Array, index: types.Type, vector: Vector) -> Any:
    """The reverse of `load`."""

    def generate(context: Any, builder: ir.IRBuilder, signature: Any, values: list[ir.Value]) -> None:
        builder.store(values[2], _address(context, builder, signature, values, vector), align=4)

    return types.none(array, index, vector), generate


@_intrinsic
def prefetch(_: Any, array: types.Array, index: types.Type) -> Any:
    """Start to bring the cache line at `index` near. It is only a hint, and changes no result."""

    def generate(context: Any, builder: ir.IRBuilder, signature: Any, values: list[ir.Value]) -> None:
        address = builder.bitcast(_address(context, builder, signature, values, Vector(1)), cgutils.voidptr_t)
        kind = ir.FunctionType(ir.VoidType(), [address.type, _INT, _INT, _INT])
        hint = builder.module.declare_intrinsic("llvm.prefetch", [address.type], kind)
        builder.call(hint, [address, _INT(0), _INT(3), _INT(1)])  # to read, into every level, as data

    return types.none(array, index), generate


def _address(context: Any, builder: ir.IRBuilder, signature: Any, values: Any, vector: Vector) -> ir.Value:
    kind, index_kind = signature.args[:2]
    assert kind.dtype == types.float32 and kind.layout == "C"
    if isinstance(index_kind, types.BaseTuple):
        given = list(zip(cgutils.unpack_tuple(builder, values[1]), index_kind, strict=True))
    else:
        given = [(values[1], index_kind)]
    indices = [context.cast(builder, value, its_kind, types.intp) for value, its_kind in given]
    indices += [context.get_constant(types.intp, 0)] * (kind.ndim - len(indices))
    array = context.make_array(kind)(context, builder, values[0])
    first = cgutils.get_item_pointer(context, builder, kind, array, indices)
    return builder.bitcast(first, ir.VectorType(_FLOAT, vector.lanes).as_pointer())
