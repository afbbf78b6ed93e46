"""Numba's lowering, with short ways to the elements of arrays."""

import operator
from typing import Any

from numba import types
from numba.core import cgutils

from .drafts import SCALAR, DraftLower
from .hints import mark_last_access

_ARITHMETIC = ("arrayexpr", "binop", "inplace_binop", "unary")


class ElementLower(DraftLower):
    def lower_getitem(self, result: Any, expr: Any, target: Any, index: Any, signature: Any) -> Any:
        if not _names_an_element(signature):
            self._check_flat(target, index)
            return super().lower_getitem(result, expr, target, index, signature)
        kind, address = signature.args[0].dtype, self._address(target, index, signature)
        item = self.context.unpack_value(self.builder, kind, address)
        mark_last_access(self.builder, "element")
        return self.context.cast(self.builder, item, kind, result)

    def lower_setitem(self, target: Any, index: Any, value: Any, signature: Any) -> Any:
        if _copies_a_row(signature):
            return self._copy_row(target, index, value, signature)
        if not (_names_an_element(signature) and isinstance(signature.args[2], SCALAR)):
            self._check_flat(target, index)
            return super().lower_setitem(target, index, value, signature)
        kind, given = signature.args[0].dtype, signature.args[2]
        item = self.context.cast(self.builder, self._cast_var(value, given), given, kind)
        self.context.pack_value(self.builder, kind, item, self._address(target, index, signature))
        return mark_last_access(self.builder, "element")

    def lower_expr(self, result: Any, expr: Any) -> Any:
        """Arithmetic on arrays gets a second copy, for rows that are too long to be broadcast.

        Only that one can be vectorised, and among other loops LLVM does not split it off.
        """
        if not (expr.op in _ARITHMETIC and isinstance(result, types.Array)):
            return super().lower_expr(result, expr)
        builder, are_long = self.builder, cgutils.true_bit
        for operand in expr.list_vars():
            if isinstance(kind := self.typeof(operand.name), types.Array) and kind.ndim:
                length = self.member(self.loadvar(operand.name), kind, "shape", kind.ndim - 1)
                are_long = builder.and_(are_long, builder.icmp_signed(">", length, length.type(1)))
        value = cgutils.alloca_once(builder, self.context.get_value_type(result))
        with builder.if_else(are_long, likely=True) as cases:
            for case in cases:
                with case:
                    builder.store(super().lower_expr(result, expr), value)
        return builder.load(value)

    def _copy_row(self, target: Any, index: Any, value: Any, signature: Any) -> None:
        """`a[i:j] = b`, which Numba does an element at a time, in case `b` is broadcast."""
        context, builder, (kind, by, given) = self.context, self.builder, signature.args
        whole, where, source = map(
            self._cast_var, (target, index, value), signature.args, strict=True
        )
        part = context.get_function(operator.getitem, kind(kind, by))(builder, (whole, where))
        length = self.member(source, given, "nitems")
        fits = builder.icmp_signed("==", self.member(part, kind, "nitems"), length)
        with builder.if_else(fits, likely=True) as (alike, unlike):
            with alike:
                ends = self.member(part, kind, "data"), self.member(source, given, "data")
                cgutils.raw_memmove(builder, *ends, length, self.member(source, given, "itemsize"))
            with unlike:
                super().lower_setitem(target, index, value, signature)
        self.decref(kind, part)

    def _check_flat(self, target: Any, index: Any) -> None:
        """Numba's `boundscheck` leaves out `x.flat`, which the package's tables use."""
        context, kind = self.context, self.typeof(target.name)
        if context.enable_boundscheck and isinstance(kind, types.NumpyFlatType):
            measure = context.get_function(len, types.intp(kind))
            length = measure(self.builder, [self.loadvar(target.name)])
            cgutils.do_boundscheck(context, self.builder, self._cast_var(index, types.intp), length)

    def _address(self, target: Any, index: Any, signature: Any) -> Any:
        context, builder, (kind, by) = self.context, self.builder, signature.args[:2]
        array, given = self._cast_var(target, kind), self._cast_var(index, by)
        parts = cgutils.unpack_tuple(builder, given) if isinstance(by, types.BaseTuple) else [given]
        offset = None
        for axis, (part, part_kind) in enumerate(zip(parts, _parts(by), strict=True)):
            extent = self.member(array, kind, "shape", axis)
            place = context.cast(builder, part, part_kind, types.intp)
            if part_kind.signed:
                from_end = builder.add(place, extent)
                place = builder.select(cgutils.is_neg_int(builder, place), from_end, place)
            if context.enable_boundscheck:
                cgutils.do_boundscheck(context, builder, place, extent, axis)
            offset = builder.add(builder.mul(offset, extent), place) if axis else place
        return builder.gep(self.member(array, kind, "data"), [offset])


def _parts(index: Any) -> Any:
    return index if isinstance(index, types.BaseTuple) else [index]


def _copies_a_row(signature: Any) -> bool:
    target, index, value = signature.args
    are_rows = all(_is_plain(kind) and kind.ndim == 1 for kind in (target, value))
    return are_rows and types.unliteral(index) == types.slice2_type and target.dtype == value.dtype


def _is_plain(kind: Any) -> bool:
    is_array = type(kind) is types.Array
    return is_array and kind.layout == "C" and kind.aligned and isinstance(kind.dtype, SCALAR)


def _names_an_element(signature: Any) -> bool:
    target, parts = signature.args[0], _parts(signature.args[1])
    are_whole = all(isinstance(part, types.Integer) for part in parts)
    return _is_plain(target) and 0 < len(parts) == target.ndim and are_whole
