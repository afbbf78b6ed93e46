"""What a user says about a table that the table does not make clear."""

from collections.abc import Sequence
from dataclasses import dataclass

from ..support.columns import Column
from ..support.errors import InputError

_SEPARATOR_NAMES = {"tab": "\t", "\\t": "\t", "space": " ", "comma": ",", "semicolon": ";"}


@dataclass
class Options:
    columns: Sequence[Column] | None = None
    separator: str | None = None
    skip: int | None = None

    def __post_init__(self) -> None:
        if self.columns is not None and not (
            isinstance(self.columns, list | tuple)
            and len(self.columns) > 1
            and all(type(column) in (str, int) for column in self.columns)
        ):
            raise InputError(
                f"columns = {self.columns!r} is impossible; list two or more names or positions"
            )
        if (typed := self.separator) is not None:
            self.separator = mark = _SEPARATOR_NAMES.get(typed.lower(), typed)
            if len(mark) != 1 or not mark.isascii() or mark.isalnum() or mark in '"\r\n\0':
                raise InputError(
                    f'separator = {typed!r} is impossible; give one sign, "tab" or "space"'
                )
        if self.skip is not None and (type(self.skip) is not int or self.skip < 0):
            raise InputError(f"skip = {self.skip!r} is impossible; give a number of lines")

    @property
    def names(self) -> set[str]:
        return {column.casefold() for column in self.columns or () if isinstance(column, str)}

    def allow_only(self, kind: str, *allowed: str) -> None:
        for option, value in vars(self).items():
            if value is not None and option not in allowed:
                raise InputError(f"{option} does not apply to {kind}; leave it out")
