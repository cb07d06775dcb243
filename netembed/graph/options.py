"""The choices that `as_graph` and `read_graph` share."""

from collections.abc import Hashable, Iterable
from dataclasses import dataclass
from typing import Any

import numpy as np


@dataclass(frozen=True)
class Options:
    """How to interpret an input. `as_graph` documents each field."""

    source: Hashable = None
    target: Hashable = None
    weight: Hashable = None
    directed: bool | None = None
    two_mode: bool | Iterable[Hashable] | None = None
    negative: str | None = None
    unknown: Any = None
    nodes: Iterable[Hashable] | None = None
    format: str | None = None

    def __post_init__(self) -> None:
        for flag in ("weight", "directed", "two_mode"):
            if isinstance(getattr(self, flag), np.bool_):
                object.__setattr__(self, flag, bool(getattr(self, flag)))
        if not isinstance(self.weight, Hashable):
            raise TypeError(
                "weight= takes the name of a column or attribute, not the weights; "
                "put them in the input, as in (a, b, weight) triples."
            )
        check_choice("directed", self.directed, (True, False))
        check_choice("negative", self.negative, ("clip", "shift", "abs"))
        if isinstance(self.unknown, str):
            check_choice("unknown", self.unknown, ("nan",))

    def refuse_columns(self) -> None:
        """For an input without columns: an option is never silently ignored."""
        if self.source is not None or self.target is not None:
            raise ValueError("source= and target= name an edge table's columns; this has none.")

    @property
    def nan_is_unknown(self) -> bool:
        return isinstance(self.unknown, str)

    @property
    def weight_name(self) -> Hashable:
        """The column or attribute that the user named as the weight, if any."""
        return None if isinstance(self.weight, bool) else self.weight


@dataclass(frozen=True)
class FileOptions(Options):
    """The further choices for a file. `read_graph` documents each field."""

    header: bool | None = None
    separator: str | None = None
    decimal: str | None = None
    encoding: str | None = None
    label: str | None = None

    def __post_init__(self) -> None:
        super().__post_init__()
        check_choice("header", self.header, (True, False))
        check_choice("separator", self.separator, tuple(",;\t |:~/=&@"))
        check_choice("decimal", self.decimal, (".", ","))
        try:
            b"text".decode(self.encoding or "utf-8", "ignore")
        except LookupError:
            raise ValueError(f"encoding={self.encoding!r} is unknown; try 'cp1252'.") from None


def check_choice(option: str, value: object, choices: Iterable[object]) -> None:
    """Refuse a value that is neither None nor one of the choices."""
    if value is not None and value not in choices:
        names = ", ".join(map(repr, choices))
        raise ValueError(f"{option}={value!r} is not understood; choose from {names}.")
