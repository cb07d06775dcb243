"""GraphML and GEXF.

NetworkX's readers refuse mixed directions, unknown versions and bad values in attributes that
play no part here, so the few elements that matter are taken from the tree directly.
"""

from typing import Any, NoReturn
from xml.etree.ElementTree import Element, TreeBuilder
from xml.parsers import expat

from ..links import Links
from ..options import FileOptions
from .attributed import Attributed


def xml_links(data: bytes | str, options: FileOptions) -> Links:
    root = _parse(data)
    graphs = root.findall("graph")
    if root.tag not in ("graphml", "gexf"):
        raise ValueError(
            f"This XML is <{root.tag}>, not GraphML or GEXF; export it as one of them."
        )
    if len(graphs) != 1:
        raise ValueError(f"The file has {len(graphs)} graphs; save each in a file of its own.")
    if root.find(".//hyperedge") is not None:
        raise ValueError("The file has hyperedges; write them as the edges of a two-mode graph.")
    if root.tag == "graphml":
        return _graphml(root, graphs[0]).links(options)
    return _gexf(graphs[0]).links(options, weight=1.0)


def _parse(data: bytes | str) -> Element:
    """The tree, without namespaces. Expat fetches nothing, and no entity may be defined."""

    def refuse_entity(name: str, *_: object) -> NoReturn:
        raise ValueError(f"The XML uses the entity {name!r}; write its text out in its place.")

    builder, parser = TreeBuilder(), expat.ParserCreate()
    parser.buffer_text = True
    parser.StartElementHandler = lambda tag, fields: builder.start(tag.rpartition(":")[2], fields)
    parser.EndElementHandler = lambda tag: builder.end(tag.rpartition(":")[2])
    parser.CharacterDataHandler = builder.data
    parser.EntityDeclHandler = parser.SkippedEntityHandler = refuse_entity
    try:
        parser.Parse(data.lstrip(), True)
    except (expat.ExpatError, LookupError) as error:
        raise ValueError(
            f"The XML is broken ({error}); correct it, export it again or name its encoding=."
        ) from None
    return builder.close()


def _graphml(root: Element, element: Element) -> Attributed:
    keys = root.findall("key")
    names = {key.get("id"): key.get("attr.name") or key.get("id", "") for key in keys}
    defaults = {
        tag: {
            names[key.get("id")]: key.findtext("default")
            for key in keys
            if key.get("for", "all") in (tag, "all") and key.findtext("default")
        }
        for tag in ("node", "edge")
    }

    def fields(item: Element) -> dict[str, Any]:
        given = {
            names.get(data.get("key"), data.get("key", "")): data.text.strip()
            for data in item.findall("data")
            if data.text and data.text.strip()
        }
        inline = {"weight": item.get("weight")} if "weight" in item.attrib else {}
        return defaults[item.tag] | inline | given

    graph = Attributed(element.get("edgedefault", "").lower() == "directed")
    for node in element.iter("node"):
        _add_node(graph, node, fields(node))
    for edge in element.iter("edge"):
        is_arc = edge.get("directed", str(graph.directed)).lower() in ("true", "1")
        graph.edges.append((_need(edge, "source"), _need(edge, "target"), is_arc, fields(edge)))
    return graph


def _gexf(element: Element) -> Attributed:
    titles = {
        (group.get("class"), attribute.get("id")): attribute.get("title")
        for group in element.findall("attributes")
        for attribute in group
    }

    def values(item: Element) -> list[tuple[str, Any]]:
        keyed = ((v.get("for") or v.get("id", ""), v) for v in item.iterfind("attvalues/attvalue"))
        return [(titles.get((item.tag, key)) or key, v.get("value")) for key, v in keyed]

    default = element.get("defaultedgetype", "undirected").lower()
    graph = Attributed(default == "directed")
    for node in element.iter("node"):
        label = {"label": node.get("label")} if "label" in node.attrib else {}
        _add_node(graph, node, label | dict(values(node)))
    for edge in element.iter("edge"):
        is_arc = edge.get("type", default).lower() == "directed"
        pairs = [pair for pair in values(edge) if pair[0] != "networkx_key"]
        others = {name: value for name, value in pairs if name.lower() != "weight"}
        # A weight that changes over time has a value for each spell; each is a repeat of the pair.
        weights = [value for name, value in pairs if name.lower() == "weight"]
        for weight in weights or [edge.get("weight")]:
            fields = others if weight is None else others | {"weight": weight}
            graph.edges.append((_need(edge, "source"), _need(edge, "target"), is_arc, fields))
    return graph


def _add_node(graph: Attributed, node: Element, fields: dict[str, Any]) -> None:
    if _need(node, "id") in graph.nodes:
        graph.notes.append(f"Merged the nodes that share the id {node.get('id')!r}.")
    graph.nodes.setdefault(node.get("id"), fields)


def _need(element: Element, attribute: str) -> str:
    if attribute not in element.attrib:
        raise ValueError(f"One <{element.tag}> has no {attribute}; give it one or remove it.")
    return element.attrib[attribute]
