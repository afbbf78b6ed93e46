"""Views that users' code can read and cannot write through."""

import io
import pickle
from types import FunctionType, ModuleType
from typing import Any, TypeVar

import numpy as np

T = TypeVar("T")


def read_only(array: np.ndarray) -> np.ndarray:
    view = array.view()
    view.flags.writeable = False
    return view


def read_only_copy(thing: T, shared: tuple[type, ...] = ()) -> T:
    """A deep copy, but with read-only views in place of arrays, so that it costs little.

    Code, and objects of the `shared` classes, are not copied.
    """
    kept: list[Any] = []

    class Writer(pickle.Pickler):
        def persistent_id(self, part: Any) -> int | None:
            if isinstance(part, np.ndarray) and not part.dtype.hasobject:
                kept.append(read_only(part))
            elif isinstance(part, (type, FunctionType, ModuleType, *shared)):
                kept.append(part)
            else:
                return None
            return len(kept) - 1

    class Reader(pickle.Unpickler):
        def persistent_load(self, index: int) -> Any:
            return kept[index]

    content = io.BytesIO()
    Writer(content).dump(thing)
    content.seek(0)
    return Reader(content).load()
