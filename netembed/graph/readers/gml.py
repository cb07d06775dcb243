"""GML, parsed by NetworkX once the forms that it refuses or misreads are rewritten."""

__lazy_modules__ = ["networkx"]

import re

import networkx as nx

from ..links import Links
from ..options import FileOptions
from .attributed import Attributed

# A comment, or a key and its value.
ENTRY = re.compile(r'#.*|([^\s\[\]"]++)\s*+("(?:\\"(?![ \t]*[\n\]])|[^"])*"|\[|[^\s\[\]"]+)?')
NUMBER = re.compile(r"[+-]?(\d+\.?\d*|\.\d+)([eE][+-]?\d+)?", re.ASCII)


def gml_links(text: str, options: FileOptions) -> Links:
    try:
        parsed = nx.parse_gml(ENTRY.sub(_rewrite, text).split("\n"), label=None)
    except (nx.NetworkXError, RecursionError, TypeError, AttributeError, IndexError) as error:
        reason = str(error).partition("\n")[0][:200]
        raise ValueError(f"The GML is broken ({reason}); correct it or export it again.") from None
    graph = Attributed(_is_true(parsed.graph.get("gml_directed")), dict(parsed.nodes(data=True)))
    for source, target, record in parsed.edges(data=True):
        is_arc = _is_true(record.pop("gml_directed", graph.directed))
        fields = {
            k.removeprefix("gml_"): v for k, v in record.items() if k not in ("id", "gml_key")
        }
        graph.edges.append((source, target, is_arc, fields))
    return graph.links(options, label="label")


def _is_true(flag: object) -> bool:
    return str(flag).lower() in ("1", "true")


def _rewrite(match: re.Match[str]) -> str:
    key, value = match.groups()
    if value is None:
        return key or ""
    if key == "graph" and value == "[":
        return "graph [ directed 1 multigraph 1 "  # keeps every edge, the way round it was written
    key = re.sub(r"\W", "_", key, flags=re.ASCII)
    if key in ("directed", "multigraph", "key") or not key[0].isalpha():
        key = "gml_" + key
    if NUMBER.fullmatch(value):
        value = re.sub(r"^([+-]?\d+)(?=[eE])", r"\1.0", value)  # NetworkX reads 1e-05 as 1
    elif value != "[":  # text, which may be bare, as igraph's NaN is
        text = value[1:-1] if value[0] == '"' else value
        value = '"' + text.replace('\\"', "&quot;") + '"'
    return f"{key} {value} ".replace("\n", " ")
