"""What a model must know of the `mesa.batch_run` that builds it, for the rows to be right.

Mesa tells a model nothing, so this reads the arguments from the call stack.
"""

import inspect

import mesa
from mesa import batchrunner

from ..environments import InputError

_DEFAULT_STEPS = inspect.signature(mesa.batch_run).parameters["max_steps"].default


def is_in_batch_run(model: mesa.Model, epochs: int) -> bool:
    """Whether one is building `model`. Refuses one that would ignore a parameter."""
    frame = inspect.currentframe()
    while frame and frame.f_code is not batchrunner._model_run_func.__code__:
        frame = frame.f_back
    if frame is None or "model" in frame.f_locals:
        return False
    maker, max_steps = frame.f_locals["model_cls"], frame.f_locals["max_steps"]
    if isinstance(maker, type) and not isinstance(model, maker):
        return False
    if _DEFAULT_STEPS == max_steps < epochs:
        raise InputError(
            f"batch_run would stop at epoch {max_steps:,} of {epochs:,}; give it max_steps={epochs}"
        )
    # Only a run in the caller's own process has this frame.
    if frame.f_back and "rng" in frame.f_back.f_locals.get("parameters", ()):
        raise InputError('Mesa ignores "rng" among the parameters; call it "seed" there')
    return True
