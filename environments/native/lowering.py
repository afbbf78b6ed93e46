"""Teaches Numba a type that stands for a Python object.

A value of that type is the address of a table of 64-bit words, which `Mirror` fills: a number
takes one word, an array its address and shape, a generator its C entry points, and a nested
object the address of its own table. Arrays built from those words own nothing, so hot loops
count no references.
"""

import functools
import inspect
from contextlib import nullcontext
from types import FunctionType
from typing import Any

from llvmlite import ir
from numba import types
from numba.core import cgutils, errors
from numba.core.typing.templates import AbstractTemplate, AttributeTemplate
from numba.extending import (
    infer_getattr,
    intrinsic,
    is_jitted,
    lower_builtin,
    lower_getattr_generic,
    lower_setattr_generic,
    models,
    register_model,
)
from numba.np.numpy_support import as_dtype

from ..support.origins import is_ours
from .arithmetic import Arithmetic, Number
from .foreign import CallbackType
from .hints import mark_last_access
from .many import ManyType
from .pipeline import caller_is_checked
from .plain_types import NUMBER
from .translation import Translation

WORD = ir.IntType(64)
GENERATOR = types.NumPyRandomGeneratorType("generator")
GENERATOR_WORDS = ("state", "fnptr_next_uint64", "fnptr_next_uint32", "fnptr_next_double")


class ObjectType(types.Type):
    """One version of a class, with the type and first word of each attribute.

    The type of an attribute that compiled code cannot use is None.
    """

    cls: type
    numpy_numbers: set[str]

    def __init__(self, name: str) -> None:
        self.fields: dict[str, tuple[Any, int]] = {}
        self._methods: dict[tuple[str, str, bool], Any] = {}
        super().__init__(name)

    def member(self, name: str) -> Any:
        return inspect.getattr_static(self.cls, name, None)

    def receiver(self, name: str) -> tuple[Any, ...]:
        """The types that a method takes before its arguments."""
        return () if isinstance(self.member(name), staticmethod | classmethod) else (self,)

    def method(self, name: str, accessor: str = "fget") -> Any:
        """A method, or an accessor of a property. It is checked if a user's code is behind it."""
        checked = caller_is_checked() or not is_ours(self.cls)
        key = name, accessor, checked
        if key not in self._methods:
            member = getattr(self.cls, name, None)
            function = getattr(member, accessor) if isinstance(member, property) else member
            method = Translation(checked).of(function)
            if name in self.fields or not is_jitted(method):
                way = getattr(self.cls, "_compiled_code_uses", _USABLE)
                raise errors.TypingError(
                    f"compiled code cannot use {self.cls.__name__}.{name}: {way}"
                )
            self._methods[key] = method
            _lower_method(name)
        if self._methods[key].is_compiling:
            raise errors.TypingError(f"{self.cls.__name__}.{name} calls itself; write a loop")
        return self._methods[key]

    def compile(self, name: str, arguments: Any, accessor: str = "fget") -> Any:
        method, kinds = self.method(name, accessor), (*self.receiver(name), *arguments)
        method.compile(kinds)
        return method.overloads[kinds]

    def assign(self, emit: Arithmetic, table: Any, name: str, new: Number) -> None:
        """Emit a user's `self.name = new`, which Numba would first force into the old type."""
        if name not in self.fields:
            if getattr(self.member(name), "fset", None) is None:
                raise errors.TypingError(f"compiled code cannot assign to self.{name}")
            setter = self.compile(name, [types.unliteral(new.kind)], "fset")
            _call(emit.context, emit.builder, setter, [table, new.value])
            return
        kind = self.fields[name][0]
        if types.unliteral(new.kind) != kind:
            if isinstance(kind, types.Array):
                raise errors.TypingError(_REPLACES_AN_ARRAY.format(name))
            if not (isinstance(kind, NUMBER) and isinstance(new.kind, NUMBER)):
                raise errors.TypingError(f"self.{name} starts as {kind}, and must stay so")
            if isinstance(new.kind, types.Float) and not isinstance(kind, types.Float):
                raise errors.TypingError(_GETS_A_FRACTION.format(name))
            wider = "0" if kind.name == "bool" else "0.0"
            message = f"self.{name} starts as {kind}, which cannot hold this; start it as {wider}"
            emit.require_unchanged(new, kind, message)
        _set(
            emit.context, emit.builder, types.none(self, kind), [table, emit.cast(new, kind)], name
        )


register_model(ObjectType)(models.OpaqueModel)
_USABLE = (
    "set it in start(), to a number, a C-contiguous NumPy array of numbers, or the random generator"
)
_REPLACES_AN_ARRAY = "compiled code cannot replace an array; write self.{}[:] = ..."
_GETS_A_FRACTION = "self.{} starts whole and gets a fraction; start it as 0.0"


def _widened(argument: Any) -> Any:
    """One type for every whole number, so that a method is compiled once."""
    argument = types.unliteral(argument)
    return types.int64 if isinstance(argument, types.Integer) else argument


@infer_getattr
class _Attributes(AttributeTemplate):
    key = ObjectType

    def generic_resolve(self, owner: ObjectType, name: str) -> Any:
        if (kind := owner.fields.get(name, [None])[0]) is not None:
            return kind
        if isinstance(owner.member(name), property):
            return owner.compile(name, ()).signature.return_type
        method = owner.method(name)
        # Among a user's methods, a narrow or unsigned number stays what it is, as in Python.
        is_users = caller_is_checked() and not is_ours(getattr(owner.cls, name))
        return _bound(owner, name, method, types.unliteral if is_users else _widened)


@functools.cache
def _bound(owner: ObjectType, name: str, method: Any, passed: Any) -> Any:
    dispatcher, receiver = types.Dispatcher(method), owner.receiver(name)

    @functools.cache
    def signature(context: Any, args: Any, **keywords: Any) -> Any:
        found = dispatcher.get_call_type(context, (*receiver, *args), keywords)
        return found.as_method() if receiver else found.replace(recvr=owner)

    class Call(AbstractTemplate):
        key = (ObjectType, name)

        def generic(self, args: Any, keywords: Any) -> Any:
            named = {keyword: passed(kind) for keyword, kind in keywords.items()}
            return signature(self.context, tuple(map(passed, args)), **named)

    return types.BoundFunction(Call, owner)


@functools.cache
def _lower_method(name: str) -> None:
    @lower_builtin((ObjectType, name), ObjectType, types.VarArg(types.Any))
    def call(context: Any, builder: Any, signature: Any, args: Any) -> Any:
        return _call(context, builder, signature.args[0].compile(name, signature.args[1:]), args)


def _call(context: Any, builder: Any, method: Any, args: Any) -> Any:
    context.add_linking_libs([method.library])
    args = args[len(args) - len(method.signature.args) :]  # A static method takes no table.
    return context.call_internal(builder, method.fndesc, method.signature, args)


def _word(builder: Any, table: Any, index: int, kind: Any = WORD) -> Any:
    words = builder.bitcast(table, WORD.as_pointer())
    return builder.bitcast(builder.gep(words, [WORD(index)]), kind.as_pointer())


def _fixed(builder: Any, table: Any, index: int, kind: Any = WORD) -> Any:
    """Load a word that compiled code never changes, which lets LLVM lift it out of loops."""
    value = builder.load(_word(builder, table, index, kind))
    value.set_metadata("invariant.load", builder.module.add_metadata([]))
    return value


@lower_getattr_generic(ObjectType)
def _get(context: Any, builder: Any, owner: ObjectType, table: Any, name: str) -> Any:
    if name not in owner.fields:
        return _call(context, builder, owner.compile(name, ()), [table])
    kind, at = owner.fields[name]
    if isinstance(kind, ObjectType | CallbackType | ManyType | types.Array):
        return _part(context, builder, kind, table, at)
    if kind == GENERATOR:
        generator = context.make_helper(builder, kind)
        bits = context.make_helper(builder, types.NumPyRandomBitGeneratorType("bit_generator"))
        for index, member in enumerate(GENERATOR_WORDS, at):
            setattr(bits, member, _fixed(builder, table, index))
        generator.bit_generator = bits._getvalue()
        return generator._getvalue()
    slot = _word(builder, table, at, context.get_data_type(kind))
    number = context.unpack_value(builder, kind, slot)
    mark_last_access(builder, "attribute")
    return number


def _part(context: Any, builder: Any, kind: Any, table: Any, at: int) -> Any:
    """An array or an address. If it is reached from an argument, it is read once, on entry."""
    is_early = isinstance(table, ir.Argument) or hasattr(table, "parts")
    parts = vars(table).setdefault("parts", {}) if is_early else {}
    if at not in parts:
        with builder.goto_entry_block() if is_early else nullcontext():
            if isinstance(kind, types.Array):
                parts[at] = _array(context, builder, kind, table, at)
            else:
                parts[at] = _fixed(builder, table, at, cgutils.voidptr_t)
        if is_early:
            parts[at].parts = {}
    return parts[at]


def _array(context: Any, builder: Any, kind: Any, table: Any, at: int) -> Any:
    model, itemsize = context.data_model_manager[kind], WORD(as_dtype(kind.dtype).itemsize)
    array = model.get_value_type()(None)

    def put(value: Any, member: str, *axis: int) -> Any:
        return builder.insert_value(array, value, [model.get_field_position(member), *axis])

    items = WORD(1)
    for axis in reversed(range(kind.ndim)):
        extent = _fixed(builder, table, at + 1 + axis)
        array = put(extent, "shape", axis)
        array = put(builder.mul(items, itemsize), "strides", axis)
        items = builder.mul(items, extent, flags=["nsw"])
    array = put(items, "nitems")
    array = put(itemsize, "itemsize")
    array = put(_fixed(builder, table, at, context.get_data_type(kind.dtype).as_pointer()), "data")
    array.owns_nothing = True
    return array


@lower_setattr_generic(ObjectType)
def _set(context: Any, builder: Any, signature: Any, args: Any, name: str) -> None:
    (owner, kind), (table, value) = signature.args, args
    at = owner.fields[name][1]
    if isinstance(kind, types.Array):
        # `self.counts += 1` assigns the same array back, which is harmless.
        array = context.make_array(kind)(context, builder, value)
        words = builder.ptrtoint(array.data, WORD), *cgutils.unpack_tuple(builder, array.shape)
        for index, word in enumerate(words, at):
            is_same = builder.icmp_unsigned("==", word, _fixed(builder, table, index))
            Arithmetic(context, builder).require(
                is_same, TypeError, _REPLACES_AN_ARRAY.format(name)
            )
    elif not isinstance(kind, types.Number | types.Boolean):
        raise errors.TypingError(f"compiled code cannot replace self.{name}")
    elif getattr(value, "opname", "") == "fptosi":  # Numba would drop the fraction silently.
        raise errors.TypingError(_GETS_A_FRACTION.format(name))
    else:
        slot = _word(builder, table, at, context.get_data_type(kind))
        context.pack_value(builder, kind, value, slot)
        mark_last_access(builder, "attribute")


def entry_point(owner: ObjectType, name: str) -> FunctionType:
    """A function of a table's address and a method's arguments, ready for Numba to compile."""

    @intrinsic
    def call(typing: Any, address: Any, args: Any) -> Any:
        method = owner.compile(name, tuple(args))

        def generate(context: Any, builder: Any, signature: Any, values: Any) -> Any:
            table = builder.inttoptr(values[0], cgutils.voidptr_t)
            return _call(
                context, builder, method, [table, *cgutils.unpack_tuple(builder, values[1])]
            )

        return method.signature.return_type(address, args), generate

    # A global, unlike a closure, stays out of the key of Numba's cache.
    return FunctionType(_enter.__code__, {"__name__": __name__, "call": call})


def _enter(address: int, *args: Any) -> Any:
    return call(address, args)  # type: ignore[name-defined]  # noqa: F821
