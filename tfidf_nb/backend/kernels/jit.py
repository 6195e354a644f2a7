"""The kernel decorators, and intrinsics for the instructions that Numba does not expose."""

from collections.abc import Callable
from typing import Any, cast

import numba
from llvmlite import ir
from numba.core import cgutils
from numba.extending import intrinsic, register_jitable

from tfidf_nb.backend.kernels.cache import enable_disk_cache

LANE_COUNT = 32


def compile_kernel[F: Callable[..., Any]](function: F) -> F:
    """Compile `function` on first use, without the GIL, and cache it on disk if possible."""
    compiled = numba.njit(nogil=True)(function)
    enable_disk_cache(compiled, function)
    return cast(F, compiled)


def compile_inline[F: Callable[..., Any]](function: F) -> F:
    """Compile a helper into each kernel that calls it. It cannot allocate an array."""
    # Counting references to its arguments would take most of a short helper's time.
    return cast(F, register_jitable(forceinline=True, _nrt=False)(function))


def _count_trailing_zeros(context: Any, bits: Any) -> Any:
    def generate_code(context: Any, builder: Any, signature: Any, arguments: Any) -> Any:
        return builder.cttz(arguments[0], context.get_constant(numba.boolean, False))

    return numba.int64(numba.uint64), generate_code


def _count_bits(context: Any, bits: Any) -> Any:
    def generate_code(context: Any, builder: Any, signature: Any, arguments: Any) -> Any:
        return builder.ctpop(arguments[0])

    return numba.uint64(numba.uint64), generate_code


def _prefetch_element(context: Any, array: Any, index: Any) -> Any:
    def generate_code(context: Any, builder: Any, signature: Any, arguments: Any) -> Any:
        data = context.make_array(array)(context, builder, arguments[0]).data
        pointer, int32 = ir.IntType(8).as_pointer(), ir.IntType(32)
        address = builder.bitcast(builder.gep(data, [arguments[1]]), pointer)
        prototype = ir.FunctionType(ir.VoidType(), [pointer, int32, int32, int32])
        function = builder.module.declare_intrinsic("llvm.prefetch", [pointer], prototype)
        read_access, high_locality, data_cache = int32(0), int32(3), int32(1)
        builder.call(function, [address, read_access, high_locality, data_cache])

    return numba.void(array, index), generate_code


def _rank_lanes(context: Any, values: Any, size: Any, start: Any, ranks: Any) -> Any:
    def generate_code(context: Any, builder: Any, signature: Any, arguments: Any) -> Any:
        vector = ir.VectorType(ir.IntType(32), LANE_COUNT)
        source = context.make_array(values)(context, builder, arguments[0]).data
        target = context.make_array(ranks)(context, builder, arguments[3]).data

        def get_lanes(data: Any) -> Any:
            return builder.bitcast(builder.gep(data, [arguments[2]]), vector.as_pointer())

        lanes, zeros = builder.load(get_lanes(source), align=4), vector(None)
        counts = cgutils.alloca_once_value(builder, zeros)
        with cgutils.for_range(builder, arguments[1]) as loop:
            value = builder.load(builder.gep(source, [loop.index]))
            first_lane = builder.insert_element(zeros, value, vector.element(0))
            broadcast = builder.shuffle_vector(first_lane, first_lane, zeros)
            is_smaller = builder.zext(builder.icmp_signed("<", broadcast, lanes), vector)
            builder.store(builder.add(builder.load(counts), is_smaller), counts)
        builder.store(builder.load(counts), get_lanes(target), align=4)

    return numba.void(values, numba.int64, numba.int64, ranks), generate_code


#: For `LANE_COUNT` indices `i` from `start`, set `ranks[i] = sum(values[:size] < values[i])`.
#: Both arrays are 32-bit, and bounds are not checked.
rank_lanes: Callable[[Any, int, int, Any], None] = intrinsic(_rank_lanes)
#: Start to load an element of an array into the cache, without waiting for it.
prefetch: Callable[[Any, Any], None] = intrinsic(_prefetch_element)
#: The index of the lowest set bit of a 64-bit word.
count_trailing_zeros: Callable[[Any], int] = intrinsic(_count_trailing_zeros)
#: The number of set bits in a 64-bit word.
count_bits: Callable[[Any], Any] = intrinsic(_count_bits)
