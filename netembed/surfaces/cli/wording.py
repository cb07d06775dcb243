"""The library's messages, with its arguments written as the command's flags."""

import re
from dataclasses import replace
from typing import Any, TypeVar

Noted = TypeVar("Noted")

PHRASES = {
    "as_graph(graph, directed=False)": "--undirected",
    "as_graph(graph, weight=False)": "--no-weight",
    "directed=True or False": "--directed or --undirected",
    "directed=False": "--undirected",
}
SWITCHES = "weight|directed|header|two_mode"
FLAGS = "source|target|negative|unknown|format|separator|decimal|encoding|label|dim|seed|top|level"
# A name that follows a quote is part of the user's own text.
ARGUMENT = re.compile(rf"(?<![\w'\"])({SWITCHES}|{FLAGS}|effort|method|k)=(True|False|)")


def in_flags(message: str) -> str:
    for phrase, flag in PHRASES.items():
        message = re.sub(rf"(?<!['\"]){re.escape(phrase)}", flag, message)
    return ARGUMENT.sub(_flag, message)


def with_flags(noted: Noted) -> Noted:
    """A graph or a result whose notes name flags."""
    item: Any = noted
    return replace(item, notes=tuple(map(in_flags, item.notes)))


def _flag(match: re.Match[str]) -> str:
    name, value = match[1].replace("_", "-"), match[2]
    flag = "-k" if name == "k" else f"--no-{name}" if value == "False" else f"--{name}"
    has_value = not value and re.match(r"[\w'-]", match.string[match.end() :])
    return flag + (" " if has_value else "")
