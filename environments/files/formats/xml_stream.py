"""Walk through XML with expat, within the limits."""

from collections.abc import Callable
from typing import IO
from xml.parsers import expat

from ...support.errors import InputError
from ..limits import DEEPEST_XML, LONGEST_LINE


def walk_xml(
    file: IO[bytes],
    on_element: Callable[[list[str], dict[str, str]], None] | None = None,
    on_text: Callable[[list[str], str], None] | None = None,
) -> None:
    """Each handler gets the names of the open elements, outermost first, without namespaces."""
    inside: list[str] = []

    def start(name: str, attributes: dict[str, str]) -> None:
        inside.append(name.rpartition(":")[2])
        if len(inside) > DEEPEST_XML:
            raise RecursionError
        if on_element:
            on_element(inside, attributes)

    def refuse(*declaration: object) -> None:
        raise InputError("its XML declares entities or defaults; export it without a DOCTYPE")

    parser = expat.ParserCreate()
    parser.buffer_text = True
    parser.StartElementHandler = start
    parser.EndElementHandler = lambda name: inside.pop()
    parser.EntityDeclHandler = parser.AttlistDeclHandler = refuse
    if on_text:
        parser.CharacterDataHandler = lambda text: on_text(inside, text)
    fed = 0
    while block := file.read(1 << 20):
        parser.Parse(block)
        fed += len(block)
        if fed - parser.CurrentByteIndex > LONGEST_LINE:  # expat scans it anew with each block
            raise InputError(f"a tag is over {LONGEST_LINE:,} bytes long; export it again")
    parser.Parse(b"", True)
