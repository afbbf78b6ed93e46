"""The streams behind `np.random` and `random` in a function that the user gave to Numba."""

from typing import Any

from numba import _helperlib


class _Stream:
    def __init__(self, address: int) -> None:
        self.address = address

    def seed(self, seed: int) -> None:
        _helperlib.rnd_seed(self.address, seed)

    def getstate(self) -> Any:
        return _helperlib.rnd_get_state(self.address)

    def setstate(self, state: Any) -> None:
        _helperlib.rnd_set_state(self.address, state)


def numbas_generators() -> tuple[_Stream, _Stream]:
    """This thread's two, which answer as a `random.Random` does."""
    return _Stream(_helperlib.rnd_get_np_state_ptr()), _Stream(_helperlib.rnd_get_py_state_ptr())
