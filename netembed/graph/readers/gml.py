"""GML, parsed by NetworkX once the forms that it refuses or misreads are rewritten."""

import re

from ..links import Links
from ..options import FileOptions
from .attributed import Attributed

REWRITES = re.compile(
    r'(?P<string>"[^"]*")|#.*'
    r"|(?P<graph>\bgraph\s*\[)"
    r"|(?<![\w.])(?:(?P<key>_\w*|(?:directed|multigraph|key)\b)|(?P<mantissa>\d+)(?=[eE][+-]?\d))"
)


def gml_links(text: str, options: FileOptions) -> Links:
    import networkx as nx

    try:
        parsed = nx.parse_gml(REWRITES.sub(_rewrite, text).split("\n"), label=None)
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
    if match["string"]:
        return match[0].replace("\n", " ")
    if match["graph"]:  # keeps every edge, repeats included, the way round that it was written
        return match[0] + " directed 1 multigraph 1 "
    if match["key"]:
        return "gml_" + match[0]
    return match[0] + ".0" if match["mantissa"] else ""  # NetworkX reads 1e-05 as 1
