"""What a model must know of the `mesa.batch_run` that builds it, for the rows to be right.

Mesa tells a model nothing, so this reads the arguments from the call stack.
"""

import inspect
from typing import NamedTuple

import mesa
from mesa import batchrunner

from ..environments import InputError

_PARAMETERS = inspect.signature(mesa.batch_run).parameters
_IS_MESA_3_3 = "rng" not in _PARAMETERS


class Batch(NamedTuple):
    max_steps: int

    def end(self, model: mesa.Model) -> None:
        """Mesa 3.3 runs one step more than it reports, so it must count one that is not run."""
        if _IS_MESA_3_3 and model.steps <= self.max_steps:
            model.steps += 1


def batch_of(model: mesa.Model, epochs: int) -> Batch | None:
    """The batch run that is building `model`, if any. Refuses one that would ignore a parameter."""
    frame = inspect.currentframe()
    while frame and frame.f_code is not batchrunner._model_run_func.__code__:
        frame = frame.f_back
    if frame is None or "model" in frame.f_locals:
        return None
    maker, max_steps = frame.f_locals["model_cls"], frame.f_locals["max_steps"]
    if isinstance(maker, type) and not isinstance(model, maker):
        return None
    if _PARAMETERS["max_steps"].default == max_steps < epochs:
        raise InputError(
            f"batch_run would stop at epoch {max_steps:,} of {epochs:,}; give it max_steps={epochs}"
        )
    # Only a run in the caller's own process has this frame.
    parameters = frame.f_back.f_locals.get("parameters", ()) if frame.f_back else ()
    if "rng" in parameters and not _IS_MESA_3_3:
        raise InputError('this Mesa ignores "rng" among the parameters; call it "seed" there')
    return Batch(max_steps)
