"""Writing results for other programs: CSV, word2vec text, GraphML and GEXF."""

import os
from collections.abc import Hashable, Iterator, Sequence
from pathlib import Path
from typing import Any

import pandas as pd

from netembed.fitting.files import replacing
from netembed.graph.messages import some

from ..tables import table
from .gephi import draw
from .names import id_texts
from .spreadsheet import number_texts, write_csv
from .xml_graphs import gexf_lines, graphml_lines

FORMATS = {
    ".csv": "csv",
    ".txt": "word2vec",
    ".emb": "word2vec",
    ".graphml": "graphml",
    ".gexf": "gexf",
}


def export(
    source: Any, path: str | os.PathLike[str], groups: Any = None, *, graph: Any = None
) -> None:
    """Write a result in the format that the path's suffix names. A failure keeps the old file.

    Args:
        source: What `fit` or `embed` returned. For CSV also groups, or any pandas table.
        path: Ends in .csv, in .txt or .emb for word2vec text, or in .graphml or .gexf for Gephi.
        groups: Labels to add to CSV, GraphML and GEXF, as `table` takes them.
        graph: The edges for GraphML and GEXF. A fit has its own.

    Raises:
        ValueError: The format cannot hold these ids.
    """
    format = format_of(path)
    if isinstance(source, pd.DataFrame) or hasattr(source, "table"):
        if format != "csv" or groups is not None:
            raise ValueError("A table is written as it is: end the path in .csv, without groups.")
        rows = source if isinstance(source, pd.DataFrame) else source.table()
    else:
        rows = table(source, groups)
    if format == "word2vec" and groups is not None:
        raise ValueError("word2vec text holds only vectors: leave out the groups, or write .csv.")
    with replacing(path) as partial:
        if format == "csv":
            write_csv(rows, partial)
            return
        if format == "word2vec":
            lines = _word2vec_lines(rows)
        else:
            drawing = draw(source, rows, graph, format)
            lines = gexf_lines(drawing) if format == "gexf" else graphml_lines(drawing)
        with partial.open("w", encoding="utf-8", newline="\n") as file:
            file.writelines(line + "\n" for line in lines)


def format_of(path: str | os.PathLike[str]) -> str:
    if (suffix := Path(path).suffix.lower()) not in FORMATS:
        raise ValueError(
            f"The name {Path(path).name!r} gives no format: end it in {some(FORMATS)}."
        )
    return FORMATS[suffix]


def check_export(nodes: Sequence[Hashable], path: str | os.PathLike[str]) -> None:
    """Refuse a path whose format cannot hold these ids, before any work is spent on them."""
    if (format := format_of(path)) != "csv":
        id_texts(nodes, format)


def _word2vec_lines(rows: pd.DataFrame) -> Iterator[str]:
    yield f"{len(rows)} {len(rows.columns)}"
    for name, vector in zip(id_texts(rows.index, "word2vec"), rows.to_numpy(), strict=True):
        yield " ".join([name, *number_texts(vector)])
