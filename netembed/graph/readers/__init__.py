"""Read a graph from a file, whatever its format."""

import os
import re
from collections.abc import Hashable, Iterable
from pathlib import Path
from typing import Any

from ..build import build_graph
from ..core import Graph
from ..links import Links
from ..options import FileOptions, check_choice
from .adjacency import adjacency_list_links, dense_links, is_adjacency_list, is_matrix
from .edge_list import edge_list_links
from .gml import gml_links
from .layout import find_layout
from .lookalikes import check_blocks
from .matrix_market import matrix_market_links
from .networkx_lists import attribute_links, has_attributes
from .pajek import pajek_links
from .text import Buffer, decode, load, to_utf8
from .xml_graphs import xml_links

FORMATS = ("edges", "adjlist", "matrix", "mtx", "gml", "graphml", "gexf", "pajek")
# How a file of each format opens. Content decides, since ".net" or ".txt" may hold anything.
OPENINGS = {
    "graphml": rb"\s*<(\?xml|!--|!DOCTYPE|graphml|gexf)",
    "mtx": rb"\s*%+ ?MatrixMarket",
    "pajek": rb"(\s*+[%#/][^\r\n]*+)*+\s*\*(vertices|network)\b",
    "gml": rb'(\s*+(#[^\r\n]*+|\w++[ \t]++("[^"]*+"|[\d.]++)))*+\s*graph\s*\[',
}
SUFFIXES = {".adjlist": "adjlist", ".gml": "gml", ".graphml": "graphml", ".gexf": "gexf"}
BARE_SIZE_LINE = rb"(\s*+%[^\r\n]*+)*+\s*(\d+)[ \t]+\2[ \t]+\d"


def read_graph(
    path: str | os.PathLike[str],
    *,
    source: Hashable = None,
    target: Hashable = None,
    weight: Hashable = None,
    directed: bool | None = None,
    two_mode: bool | Iterable[Hashable] | None = None,
    negative: str | None = None,
    unknown: Any = None,
    nodes: Iterable[Hashable] | None = None,
    format: str | None = None,
    header: bool | None = None,
    separator: str | None = None,
    decimal: str | None = None,
    encoding: str | None = None,
    label: str | None = None,
) -> Graph:
    """Read and check a graph file, plain or compressed with gzip, bzip2 or xz.

    Ids are integers if every one is written as a plain integer, and text otherwise. The result's
    `notes` say what was merged, left out or assumed. `as_graph` describes the options from
    `source` to `nodes`.

    Args:
        path: The file.
        format: "edges", "adjlist", "matrix", "mtx", "gml", "graphml", "gexf" or "pajek". By
            default the content and the name decide.
        header: Whether a table's first row names its columns.
        separator: The character between a table's cells; " " stands for any spaces and tabs.
        decimal: "." or ",", for numbers such as 1,234 that can be read both ways.
        encoding: The text's encoding, if not UTF-8 or the one that an XML file declares.
        label: The node attribute to use as the id in GML, GraphML, GEXF and Pajek, or "id".

    Raises:
        ValueError: The file is broken, ambiguous or past a limit. The message names the remedy.
    """
    shared = source, target, weight, directed, two_mode, negative, unknown, nodes, format
    options = FileOptions(*shared, header, separator, decimal, encoding, label)
    check_choice("format", format, FORMATS)
    if not isinstance(path, str | os.PathLike):
        raise TypeError(f"Expected a file's path, not {type(path).__name__}; try as_graph.")
    file = Path(path).expanduser()
    try:
        return build_graph(_links(file, options), options)
    except ValueError as error:
        raise ValueError(f"{file.name}: {error}") from None


def _links(file: Path, options: FileOptions) -> Links:
    raw = load(file)
    format = options.format or _declared_format(file, raw, options)
    if format not in (None, "edges"):
        options.refuse_columns()
    if format in ("graphml", "gexf"):
        xml = decode(raw, encoding=options.encoding) if options.encoding else bytes(raw)
        return xml_links(xml, options)
    data = to_utf8(raw, options.encoding)
    if format == "gml":
        return gml_links(decode(data), options)
    if format == "pajek":
        return pajek_links(data, options)
    if options.label is not None:
        raise ValueError("label= names a node attribute, and this format has none; leave it out.")
    if format == "mtx":
        return matrix_market_links(decode(data), options)
    start = bytes(data[:65536])  # with its comments
    layout = find_layout(data, options)
    if options.format is None:
        check_blocks(layout, start)
    if format in (None, "edges") and has_attributes(layout):
        return attribute_links(layout, options)
    undecided = format is None and options.source is None and options.weight_name is None
    if format == "matrix" or undecided and is_matrix(layout):
        return dense_links(layout, options)
    if format == "adjlist" or undecided and is_adjacency_list(layout):
        return adjacency_list_links(layout, options)
    return edge_list_links(layout, options)


def _declared_format(file: Path, raw: Buffer, options: FileOptions) -> str | None:
    start = raw[:65536].decode(options.encoding or "utf-8", "ignore").lstrip("\ufeff").encode()
    for format, opening in OPENINGS.items():
        if re.match(opening, start, re.IGNORECASE):
            return format
    name = re.sub(r"\.(gz|bz2|xz)$", "", file.name.lower())
    if name.endswith(".mtx") and re.match(BARE_SIZE_LINE, start):
        return "mtx"
    return SUFFIXES.get(Path(name).suffix)
