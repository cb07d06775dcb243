"""GEXF and GraphML, a line at a time: a tree of elements takes gigabytes for a large graph."""

from collections.abc import Iterator

from .gephi import Column, Drawing

DECLARATION = '<?xml version="1.0" encoding="UTF-8"?>'
# Older releases of NetworkX cannot read version 1.3.
GEXF = "http://www.gexf.net/1.2draft"
GRAPHML = "http://graphml.graphdrawing.org/xmlns"


def gexf_lines(drawing: Drawing) -> Iterator[str]:
    yield DECLARATION
    yield f'<gexf xmlns="{GEXF}" xmlns:viz="{GEXF}/viz" version="1.2">'
    yield f'<graph defaultedgetype="{_kind(drawing)}" mode="static">'
    yield '<attributes class="node" mode="static">'
    for name, type, _ in drawing.columns:
        yield f'<attribute id="{name}" title="{name}" type="{type}"/>'
    yield "</attributes>\n<nodes>"
    values = _cells(drawing, drawing.columns, '<attvalue for="{}" value="{}"/>')
    looks = (look.values for look in drawing.looks)
    for node, cells, x, y, size, r, g, b in zip(drawing.ids, values, *looks, strict=True):
        yield (
            f'<node id="{node}" label="{node}"><attvalues>{cells}</attvalues>'
            f'<viz:color r="{r}" g="{g}" b="{b}" a="1.0"/><viz:position x="{x}" y="{y}" z="0.0"/>'
            f'<viz:size value="{size}"/></node>'
        )
    yield "</nodes>\n<edges>"
    for edge, (source, target, weight) in enumerate(drawing.edges):
        weighed = f' weight="{weight}"' if weight else ""
        yield f'<edge id="{edge}" source="{source}" target="{target}"{weighed}/>'
    yield "</edges>\n</graph>\n</gexf>"


def graphml_lines(drawing: Drawing) -> Iterator[str]:
    columns = [Column("label", "string", drawing.ids), *drawing.columns, *drawing.looks]
    yield DECLARATION
    yield f'<graphml xmlns="{GRAPHML}">'
    for name, type, _ in columns:
        yield f'<key id="{name}" for="node" attr.name="{name}" attr.type="{type}"/>'
    yield '<key id="weight" for="edge" attr.name="weight" attr.type="double"/>'
    yield f'<graph edgedefault="{_kind(drawing)}">'
    values = _cells(drawing, columns, '<data key="{}">{}</data>')
    for node, cells in zip(drawing.ids, values, strict=True):
        yield f'<node id="{node}">{cells}</node>'
    for source, target, weight in drawing.edges:
        weighed = f'<data key="weight">{weight}</data>' if weight else ""
        yield f'<edge source="{source}" target="{target}">{weighed}</edge>'
    yield "</graph>\n</graphml>"


def _kind(drawing: Drawing) -> str:
    return "directed" if drawing.directed else "undirected"


def _cells(drawing: Drawing, columns: list[Column], element: str) -> Iterator[str]:
    """Each node's values, with each in an element of its own."""

    def elements(column: Column) -> Iterator[str]:
        start, end = element.format(column.name, "{}").split("{}")
        return ("" if value is None else f"{start}{value}{end}" for value in column.values)

    return map("".join, zip([""] * len(drawing.ids), *map(elements, columns), strict=True))
