"""Tells which line of a user's code an error came from. Machine code leaves no traceback."""

import ctypes
from collections.abc import Callable
from pathlib import Path
from typing import Any

from llvmlite import binding
from numba.core import cgutils

# Compiled code holds the interpreter lock, so one slot serves all threads.
_PLACE = ctypes.c_char_p()
_SYMBOL = "adcascade_place_of_error"
binding.add_symbol(_SYMBOL, ctypes.addressof(_PLACE))


def place_of(file: str, line: int) -> str:
    """Without the folder, so that the same machine code serves a file wherever it lies."""
    return f"{Path(file).name}, line {line}"


def record_place(context: Any, builder: Any, location: Any) -> None:
    """Emit code that notes `location`, unless a function further in has noted its own."""
    slot = _slot(builder)
    text = place_of(location.filename, location.line)
    here, noted = context.insert_const_string(builder.module, text), builder.load(slot)
    builder.store(builder.select(cgutils.is_null(builder, noted), here, noted), slot)


def forget_place(builder: Any) -> None:
    """Emit code that drops the note of an error that was caught."""
    builder.store(cgutils.voidptr_t(None), _slot(builder))


def call_naming_place(function: Callable[..., Any], *args: Any) -> Any:
    try:
        return function(*args)
    except Exception as error:
        place, _PLACE.value = _PLACE.value, None
        if place and type(error).__module__ == "builtins":
            error.args = (f"{error} ({place.decode()})".lstrip(),)
        elif place:  # Another class may need its arguments as they are.
            error.add_note(place.decode())
        raise


def _slot(builder: Any) -> Any:
    declared = builder.module.globals.get(_SYMBOL)
    return declared or cgutils.add_global_variable(builder.module, cgutils.voidptr_t, _SYMBOL)
