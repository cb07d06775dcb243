"""Rows like `a b {'weight': 2}`, as NetworkX's write_edgelist gives them."""

import ast
import re

from ..adapters.edges import column_links, weigh_by_attribute
from ..ids import id_array
from ..links import Links
from ..options import FileOptions
from .layout import Layout
from .text import lines
from .values import typed_ids

MALFORMED = (AttributeError, ValueError, TypeError, SyntaxError, RecursionError, MemoryError)
# The two nodes, the separator and the attributes.
ROW = re.compile(r"(.+?)([,;|] ?|[ \t])(\{(?:'.*)?\})\s*")


def has_attributes(layout: Layout) -> bool:
    return bool(ROW.fullmatch(next(line for line in lines(layout.data) if line.strip())))


def attribute_links(layout: Layout, options: FileOptions) -> Links:
    options.refuse_columns()
    ends: list[str] = []
    attributes = []
    for number, line in enumerate(lines(layout.data), 1):
        if not line.strip():
            continue
        try:
            pair, separator, rest = ROW.fullmatch(line).groups()  # type: ignore
            source, target = filter(None, pair.split(separator))
            attributes.append(dict(ast.literal_eval(re.sub(r"\bnp\.\w+\(", "(", rest))))
        except MALFORMED:
            raise ValueError(
                f"Line {number} is not like a b {{'weight': 2}}; correct it, or write the file "
                "with a delimiter that no id has."
            ) from None
        ends += source, target
    ids = id_array(typed_ids(ends))
    links = column_links(ids[0::2], ids[1::2], options)
    links.notes += layout.notes
    weigh_by_attribute(links, attributes, options)
    return links
