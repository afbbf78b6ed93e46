"""What LLVM is told about code, beyond its meaning."""

from collections.abc import Iterable
from typing import Any

from llvmlite import ir

_START = ir.IntType(64)(0)


def mark_loop(back_edges: Iterable[Any], hint: str) -> None:
    """Give a hint, such as `"unroll.disable"`, for the loop that these branches close."""
    first, *others = back_edges
    module = first.module
    loop = ir.MDValue(module, [], name=str(len(module.metadata)))
    loop.operands = (loop, module.add_metadata([f"llvm.loop.{hint}"]))
    for branch in (first, *others):
        branch.set_metadata("llvm.loop", loop)


def mark_last_access(builder: Any, region: str) -> None:
    """Promise that the load or store just emitted overlaps none in a region of another name."""
    node = builder.module.add_metadata
    kind = node([region, node(["adcascade"]), _START])
    steps = reversed(builder.block.instructions)
    access = next(step for step in steps if step.opname in ("load", "store"))
    access.set_metadata("tbaa", node([kind, kind, _START]))
