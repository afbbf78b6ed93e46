"""Compiles a function and all that it calls as one program.

Numba optimises each function and makes machine code of it, and does both again inside each
caller. Here a function that only compiled code calls stays a draft, until a program links it.
"""

from collections import deque
from collections.abc import Iterator
from contextlib import contextmanager
from functools import cached_property
from types import SimpleNamespace
from typing import Any

from llvmlite import binding
from numba.core.codegen import JITCodeLibrary, RuntimeLinker
from numba.core.compiler_lock import global_compiler_lock
from numba.core.environment import lookup_environment
from numba.core.registry import cpu_target
from numba.core.runtime import rtsys

from ..support.garbage import making_lasting_objects
from .signatures import remembering_signatures

# Numba's counts of references keep loops from being vectorised, so they go before the real work.
# That is done before inlining too: afterwards, those of a list in a loop no longer pair off.
_TIDY = ("sroa", "instruction_combine", "simplify_cfg", "refprune")
_INLINE = ("always_inliner", "global_dead_code_eliminate", *_TIDY)
_NOWHERE = SimpleNamespace(set_env=lambda name, environment: None)


@contextmanager
def as_one_program() -> Iterator[None]:
    """Make a `_Part` of whatever Numba compiles meanwhile, its own functions included."""
    with global_compiler_lock, making_lasting_objects(), remembering_signatures():
        rtsys.initialize(cpu_target.target_context)
        codegen = cpu_target.target_context.codegen()
        usual, codegen._library_class = codegen._library_class, _Part
        try:
            yield
        finally:
            codegen._library_class = usual


class _Part(JITCodeLibrary):
    """Becomes machine code only if its address is asked for, or an ordinary library links it."""

    @property
    def codegen(self) -> Any:
        return self._codegen if self._finalized else _NOWHERE

    def add_ir_module(self, module: Any) -> None:
        self._final_module.link_in(binding.parse_assembly(str(module)))

    def add_linking_library(self, library: Any) -> None:
        self._linking_libraries.append(library)

    def get_pointer_to_function(self, name: str) -> int:
        is_absent = all(function.name != name for function in self._final_module.functions)
        return 0 if is_absent and not self._finalized else super().get_pointer_to_function(name)

    @cached_property
    def draft(self) -> Any:
        module = self._final_module.clone()
        self._run(_TIDY, module)
        for function in module.functions:
            if function.linkage == binding.Linkage.external and not function.is_declaration:
                function.linkage = "weak_odr"
        for variable in module.global_variables:
            if variable.linkage == binding.Linkage.common:  # An environment, which few use.
                variable.linkage = "linkonce_odr"
        return module

    def finalize(self) -> None:
        module = self._final_module
        self._link(module)
        self._run(_INLINE, module)
        passes, builder = self._codegen._module_pass_manager()
        passes.run(module, builder)
        module.verify()
        self._finalize_final_module()
        for variable in module.global_variables:
            if environment := lookup_environment(variable.name):
                self._codegen.set_env(variable.name, environment)

    def _link(self, module: Any) -> None:
        drafts = [self]
        finished: list[Any] = []
        for part in drafts:
            for library in part._linking_libraries:
                group = (
                    drafts if isinstance(library, _Part) and not library._finalized else finished
                )
                if library not in group:
                    group.append(library)
                    self._reload_init.update(library._reload_init)
        # In pairs, since a link takes as long as the module that receives it is large.
        waiting = deque(part.draft.clone() for part in drafts[1:])
        while len(waiting) > 1:
            waiting.append(waiting.popleft())
            waiting[-1].link_in(waiting.popleft())
        for linked in (
            *waiting,
            *(library._get_module_for_linking().clone() for library in finished),
        ):
            module.link_in(linked)
        # Functions that call each other in a circle find each other by name.
        named = {name.name.removeprefix(RuntimeLinker.PREFIX) for name in module.global_variables}
        for function in module.functions:
            if function.linkage == binding.Linkage.weak_odr and function.name not in named:
                function.linkage = "internal"

    def _run(self, names: tuple[str, ...], module: Any) -> None:
        passes = binding.create_new_module_pass_manager()
        for name in names:
            getattr(passes, f"add_{name}_pass")()
        passes.run(module, self._codegen._pass_builder())
