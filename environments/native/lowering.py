"""Teaches Numba a type that stands for a Python object.

A value of that type is the address of a table of 64-bit words, which `Mirror` fills: a number
takes one word, an array its address and shape, a generator its C entry points, and a nested
object the address of its own table. Arrays built from those words own nothing, so hot loops
count no references.
"""

import functools
from types import FunctionType, ModuleType
from typing import Any

import numba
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
from numba.np.arrayobj import populate_array

from ..support.anatomy import names_in
from ..support.origins import is_library, is_ours, module_of
from .foreign import CallbackType

WORD = ir.IntType(64)
GENERATOR = types.NumPyRandomGeneratorType("generator")
GENERATOR_WORDS = ("state", "fnptr_next_uint64", "fnptr_next_uint32", "fnptr_next_double")


class ObjectType(types.Type):
    """One version of a class, with the type and first word of each attribute."""

    def __init__(self, name: str, cls: type, fields: dict[str, tuple[Any, int]]) -> None:
        self.cls = cls
        self.fields = fields
        self.methods: dict[str, Any] = {}
        super().__init__(name)

    def method(self, name: str) -> Any:
        if name not in self.methods:
            function = getattr(self.cls, name)
            function = function.fget if isinstance(function, property) else function
            check = self.cls._check_bounds  # type: ignore[attr-defined]
            check = not is_ours(function) if check is None else check
            self.methods[name] = _translate(function, names=[], check_bounds=check, done={})
            _lower_method(name)
        return self.methods[name]

    def compile(self, name: str, arguments: Any) -> Any:
        kinds = (self, *map(_widened, arguments))
        self.method(name).compile(kinds)
        return self.method(name).overloads[kinds]


register_model(ObjectType)(models.OpaqueModel)


def _translate(value: Any, names: list[str], check_bounds: bool, done: dict[Any, Any]) -> Any:
    """`value` as compiled code should see it: a function and its helpers, compiled afresh.

    Numba freezes globals when it compiles, so reusing a user's compiled helper could be stale.
    """
    options: dict[str, Any] = {}
    if is_jitted(value) and not is_ours(value):
        value, options = value.py_func, {"fastmath": value.targetoptions.get("fastmath", False)}
    if not isinstance(value, FunctionType | ModuleType) or is_library(value):
        return value
    if module_of(value).startswith(__package__):
        return value
    key = (value, *names) if isinstance(value, ModuleType) else value
    if key in done:
        return done[key]
    if isinstance(value, ModuleType):
        done[key] = ModuleType(value.__name__)
        source, target = vars(value), vars(done[key])
    else:
        source, target = value.__globals__, {"__name__": __name__}
        names = names_in(value.__code__)
        copy = FunctionType(value.__code__, target, None, value.__defaults__, value.__closure__)
        done[key] = numba.njit(
            copy,
            forceinline=True,
            boundscheck=check_bounds,
            error_model="numpy",
            no_cpython_wrapper=True,
            no_cfunc_wrapper=True,
            **options,
        )
    for name in source.keys() & names:
        target[name] = _translate(source[name], names, check_bounds, done)
    return done[key]


def _widened(argument: Any) -> Any:
    """One type for every whole number, so that a method is compiled once."""
    argument = types.unliteral(argument)
    return types.int64 if isinstance(argument, types.Integer) else argument


@infer_getattr
class _Attributes(AttributeTemplate):
    key = ObjectType

    def generic_resolve(self, owner: ObjectType, name: str) -> Any:
        if name in owner.fields:
            return owner.fields[name][0]
        member = getattr(owner.cls, name, None)
        if isinstance(member, property):
            return owner.compile(name, ()).signature.return_type
        if not isinstance(member, FunctionType):
            raise errors.TypingError(
                f"compiled code cannot use {owner.cls.__name__}.{name}: set it in start(), to a "
                "number, a C-contiguous NumPy array of numbers, or the random generator"
            )
        method = types.Dispatcher(owner.method(name))

        class Call(AbstractTemplate):
            key = (ObjectType, name)

            def generic(self, args: Any, keywords: Any) -> Any:
                widened = (owner, *map(_widened, args))
                return method.get_call_type(self.context, widened, keywords).as_method()

        return types.BoundFunction(Call, owner)


@functools.cache
def _lower_method(name: str) -> None:
    @lower_builtin((ObjectType, name), ObjectType, types.VarArg(types.Any))
    def call(context: Any, builder: Any, signature: Any, args: Any) -> Any:
        return _call(context, builder, signature.args[0].compile(name, signature.args[1:]), args)


def _call(context: Any, builder: Any, method: Any, args: Any) -> Any:
    context.add_linking_libs([method.library])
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
    if isinstance(kind, ObjectType | CallbackType):
        return _fixed(builder, table, at, cgutils.voidptr_t)
    if isinstance(kind, types.Array):
        array = context.make_array(kind)(context, builder)
        shape = [_fixed(builder, table, at + 1 + axis) for axis in range(kind.ndim)]
        strides = [WORD(context.get_abi_sizeof(context.get_data_type(kind.dtype)))]
        for extent in reversed(shape[1:]):
            strides.insert(0, builder.mul(strides[0], extent))
        data = _fixed(builder, table, at, array.data.type)
        return populate_array(array, data, shape, strides, strides[-1], meminfo=None)._getvalue()
    if kind == GENERATOR:
        generator = context.make_helper(builder, kind)
        bits = context.make_helper(builder, types.NumPyRandomBitGeneratorType("bit_generator"))
        for index, member in enumerate(GENERATOR_WORDS, at):
            setattr(bits, member, _fixed(builder, table, index))
        generator.bit_generator = bits._getvalue()
        return generator._getvalue()
    return context.unpack_value(
        builder, kind, _word(builder, table, at, context.get_data_type(kind))
    )


@lower_setattr_generic(ObjectType)
def _set(context: Any, builder: Any, signature: Any, args: Any, name: str) -> None:
    (owner, kind), (table, value) = signature.args, args
    if name not in owner.fields:
        raise errors.TypingError(f"compiled code cannot assign to the property {name}")
    at = owner.fields[name][1]
    if isinstance(kind, types.Array):
        # `self.counts += 1` assigns the same array back, which is harmless.
        data = context.make_array(kind)(context, builder, value).data
        with builder.if_then(
            builder.icmp_unsigned("!=", data, _fixed(builder, table, at, data.type))
        ):
            message = f"compiled code cannot replace an array; write self.{name}[:] = ..."
            context.call_conv.return_user_exc(builder, TypeError, (message,))
    elif not isinstance(kind, types.Number | types.Boolean):
        raise errors.TypingError(f"compiled code cannot replace self.{name}")
    elif getattr(value, "opname", "") == "fptosi":  # Numba would drop the fraction silently.
        raise errors.TypingError(f"self.{name} starts whole and gets a fraction; start it as 0.0")
    else:
        slot = _word(builder, table, at, context.get_data_type(kind))
        context.pack_value(builder, kind, value, slot)


def entry_point(owner: ObjectType, name: str) -> FunctionType:
    """A function of a table's address and a method's arguments, ready for Numba to compile."""

    @intrinsic
    def call(typing: Any, address: Any, args: Any) -> Any:
        method = owner.compile(name, args)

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
