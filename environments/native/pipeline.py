"""Numba's compiler, with the passes that check a user's code."""

import inspect
from typing import Any

from numba.core import event
from numba.core.compiler import CompilerBase, DefaultPassBuilder
from numba.core.compiler_machinery import register_pass
from numba.core.targetconfig import ConfigStack
from numba.core.typed_passes import NativeLowering, NopythonRewrites
from numba.core.untyped_passes import InlineClosureLikes

from ..support.origins import is_ours, module_of
from .complaints import marking_errors
from .elements import ElementLower
from .guards import IndexGuards, PythonGuards
from .rewrites import FollowPython

# The module of every translated function. Numba's cache needs one that any process can import.
TRANSLATED = __name__


def caller_is_checked() -> bool:
    """Whether the function now being compiled is a user's, or is called by one."""
    flags = ConfigStack.top_or_none()
    return bool(flags and flags.boundscheck)


@register_pass(mutates_CFG=True, analysis_only=False)
class _ElementLowering(NativeLowering):
    _name = "adcascade_elements"
    lowering_class = ElementLower


@register_pass(mutates_CFG=True, analysis_only=False)
class _IndexLowering(NativeLowering):
    _name = "adcascade_index_guards"
    lowering_class = IndexGuards


@register_pass(mutates_CFG=True, analysis_only=False)
class _PythonLowering(NativeLowering):
    _name = "adcascade_python_guards"
    lowering_class = PythonGuards


class _CheckCallees(event.Listener):
    """Numba writes `np.delete` and its like in Python, and would compile them without checks.

    It keeps a copy of each for each caller's flags, so the package's own code stays unchecked.
    """

    def on_start(self, compiling: Any) -> None:
        dispatcher = compiling.data["dispatcher"]
        function, options = dispatcher.py_func, dispatcher.targetoptions
        if caller_is_checked() and not options.get("boundscheck"):
            if module_of(function) == TRANSLATED:  # Numba made it of a lambda or inner function.
                dispatcher._compiler.pipeline_class = LikePython
            elif is_ours(function):
                return
            options["boundscheck"] = True

    def on_end(self, compiling: Any) -> None:
        pass


class Trusted(CompilerBase):
    """For the package's own functions."""

    lowering: type = _ElementLowering

    def define_pipelines(self) -> list[Any]:
        manager = DefaultPassBuilder.define_nopython_pipeline(self.state)
        manager.passes = [
            (self.lowering if step is NativeLowering else step, description)
            for step, description in manager.passes
            if self.needs(step)
        ]
        self.add_rewrites(manager)
        manager.finalize()
        return [manager]

    def needs(self, step: type) -> bool:
        """A pass is slow even if it finds nothing. The package has no arithmetic to fuse."""
        if step is InlineClosureLikes:
            return any(map(inspect.iscode, self.state.func_id.code.co_consts))
        return step is not NopythonRewrites

    def add_rewrites(self, manager: Any) -> None:
        pass


class IndexChecked(Trusted):
    """For a user's function that Numba runs in the plain class too, and so keeps its arithmetic."""

    lowering: type = _IndexLowering

    def needs(self, step: type) -> bool:
        return True

    def compile_extra(self, function: Any) -> Any:
        with event.install_listener("numba:compile", _CheckCallees()), marking_errors(function):
            return super().compile_extra(function)


class LikePython(IndexChecked):
    lowering = _PythonLowering

    def add_rewrites(self, manager: Any) -> None:
        manager.add_pass_after(FollowPython, InlineClosureLikes)
