"""Ids as text, for the formats that have no other type."""

import re
from collections import Counter
from collections.abc import Hashable, Iterable

from netembed.graph.messages import some

NOT_XML = r"[\x00-\x08\x0b\x0c\x0e-\x1f\ud800-\udfff\ufffe\uffff]"
FORBIDDEN = {
    "word2vec": (r"\s|^$", "an empty id or white space"),
    "graphml": (NOT_XML, "control characters"),
    "gexf": (NOT_XML, "control characters"),
}


def id_texts(nodes: Iterable[Hashable], format: str) -> list[str]:
    """Each id as text, refusing any that the format would break or confuse with another."""
    texts, (pattern, what) = list(map(str, nodes)), FORBIDDEN[format]
    remedy = "write .csv instead, or rename the nodes"
    if broken := list(filter(re.compile(pattern).search, texts)):
        raise ValueError(f"{format} cannot hold {what}, as in {some(broken, 3)}: {remedy}.")
    if twice := [text for text, times in Counter(texts).items() if times > 1]:
        raise ValueError(f"{format} would write two ids as {some(twice, 3)}: {remedy}.")
    return texts
