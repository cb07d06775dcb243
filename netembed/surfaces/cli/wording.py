"""The library's messages, with its arguments written as the command's flags."""

import re
from dataclasses import replace
from typing import Any

from .flags import NAMES

PHRASES = {
    "as_graph(graph, directed=False)": "--undirected",
    "as_graph(graph, weight=False)": "--no-weight",
    "directed=True or False": "--directed or --undirected",
    "directed=False": "--undirected",
    "pass k.": "pass -k to `netembed cluster`.",
}
FLAGS = (*NAMES, "dim", "seed", "effort", "top", "level", "share", "method", "k")
# After a quote a name is the user's own text, and after "Chose" or "Took" it reports a value.
NOT_ADVICE = r"(?<![\w'\"])(?<!Chose )(?<!Took )"
ARGUMENT = re.compile(rf"{NOT_ADVICE}({'|'.join(FLAGS)})=(True|False|)")


def in_flags(message: str) -> str:
    for phrase, flag in PHRASES.items():
        message = re.sub(NOT_ADVICE + re.escape(phrase), flag, message)
    return ARGUMENT.sub(_flag, message)


def with_flags[Noted](noted: Noted) -> Noted:
    """A graph or a result whose notes name flags."""
    item: Any = noted
    return replace(item, notes=tuple(map(in_flags, item.notes)))


def _flag(match: re.Match[str]) -> str:
    name, value = match[1].replace("_", "-"), match[2]
    flag = "-k" if name == "k" else f"--no-{name}" if value == "False" else f"--{name}"
    has_value = not value and re.match(r"[\w'-]", match.string[match.end() :])
    return flag + (" " if has_value else "")
