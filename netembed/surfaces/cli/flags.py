"""`read_graph`'s options as flags."""

import argparse
from pathlib import Path
from typing import Any

FORMATS = ("edges", "adjlist", "matrix", "mtx", "gml", "graphml", "gexf", "pajek")
SEPARATORS = {"tab": "\t", r"\t": "\t", "space": " "}
NAMES = (
    *("source", "target", "weight", "directed", "two_mode", "negative", "unknown", "nodes"),
    *("format", "header", "separator", "decimal", "encoding", "label"),
)


def add_reading_options(command: argparse.ArgumentParser) -> None:
    group = command.add_argument_group("reading the graph", "The file decides these if you do not.")
    add, switch = group.add_argument, argparse.BooleanOptionalAction
    add("--source", type=_column, metavar="COLUMN", help="the first nodes: a name or place from 0")
    add("--target", type=_column, metavar="COLUMN", help="the second nodes")
    weight = group.add_mutually_exclusive_group().add_argument
    weight("--weight", type=_column, metavar="COLUMN", help="the column or attribute of weights")
    weight("--no-weight", dest="weight", action="store_const", const=False, help="ignore weights")
    direction = group.add_mutually_exclusive_group().add_argument
    direction("--directed", action="store_const", const=True, help="keep the order in a pair")
    direction(
        "--undirected", dest="directed", action="store_const", const=False, help="merge a>b and b>a"
    )
    add("--two-mode", action=switch, help="whether sources and targets are two sets of nodes")
    add("--negative", choices=("clip", "abs", "shift"), help="what to do with negative weights")
    add(
        "--unknown",
        type=_unknown,
        metavar="nan|FILE",
        help="unobserved pairs: those with no value, or a list",
    )
    add("--nodes", type=Path, metavar="FILE", help="every id, one to a row; may add lone nodes")
    add("--format", choices=FORMATS, metavar="NAME", help=", ".join(FORMATS))
    add("--header", action=switch, help="whether the first row names the columns")
    add("--separator", type=_separator, metavar="CHAR", help="between cells: , ; | tab or space")
    add("--decimal", choices=(".", ","), metavar="CHAR", help="the decimal mark: . or ,")
    add("--encoding", metavar="NAME", help="such as cp1252, if the text is not UTF-8")
    add("--label", metavar="NAME", help="the node attribute to use as the id")


def given(args: argparse.Namespace, *names: str) -> dict[str, Any]:
    """Those of the named options that the user set."""
    return {name: value for name in names if (value := getattr(args, name, None)) is not None}


def _column(text: str) -> int | str:
    return int(text) if text.isdecimal() else text


def _unknown(text: str) -> str | Path:
    return text if text == "nan" else Path(text)


def _separator(text: str) -> str:
    return SEPARATORS.get(text, text)
