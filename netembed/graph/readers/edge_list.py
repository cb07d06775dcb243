"""Delimited edge lists: CSV and TSV, and the tables of SNAP, KONECT, Gephi and STRING."""

from collections.abc import Hashable
from dataclasses import replace
from typing import Any, cast

import numpy as np

from ..adapters.edges import column_links
from ..columns import Columns, check_guessed_weight, check_one_set, choose_columns, declare_types
from ..ids import id_array, interleave
from ..links import Links
from ..messages import count, some
from ..options import FileOptions
from .cells import UNUSED, factorize, parse_columns, text_type
from .declarations import add_declared_nodes, read_declarations
from .header import split_header
from .layout import Layout, Row
from .lookalikes import hold_lists
from .strays import check_first_row, check_later_rows
from .text import lines
from .values import INTEGER, check_points, numbers, review_text_ids, typed_ids, without_float_ids


def edge_list_links(layout: Layout, options: FileOptions) -> Links:
    declared = read_declarations(layout.comments)
    if declared.two_mode:
        options = replace(options, two_mode=True)
    names, rows = split_header(layout, options)
    if not rows:
        raise ValueError("The file has a header but no edges; check that it is the one you meant.")
    if len(names) < 2:
        raise ValueError(
            f"Rows such as line {rows[-1].line} have one cell, and an edge needs two; "
            "pass separator= if that is not a comma, semicolon, tab, bar or space."
        )
    if options.weight is None and declared.weighted is not None and names[2:3] == [2]:
        options = replace(options, weight=declared.weighted)
        if unused := names[2 + declared.weighted :]:
            layout.notes.append(f"Did not use column {some(unused)} (from 0).")
    sample = [[row.cells[i] for row in rows if i < len(row.cells)] for i in range(len(names))]
    columns = choose_columns(names, sample, options)
    if columns.weight is not None and layout.separator == ";" and options.decimal is None:
        check_points(sample[columns.weight], layout.where)
    cells = _parse(layout, rows[0], columns, sample, options)

    links = _id_links(cells[columns.source], cells[columns.target], layout, options)
    titles = [names[columns.source], names[columns.target]]
    check_first_row(links, layout, rows[0], titles, options)
    check_later_rows(links, layout, rows[0], names, titles)
    check_one_set(links, titles, options)
    links.notes = layout.notes + columns.notes + links.notes
    links.directed, links.own = declared.directed, True
    if columns.weight is not None:
        links.weight = cells[columns.weight]
        if cells[columns.weight].dtype.kind != "f":
            codes, distinct = factorize(cells[columns.weight])
            links.weight = numbers(distinct, options.decimal, layout.where)[codes]
    if columns.guessed:
        check_guessed_weight(links, columns.weight)
    if columns.direction is not None and options.directed is None:
        declare_types(links, *factorize(cells[columns.direction]))
    add_declared_nodes(links, declared)
    return links


def _parse(
    layout: Layout, first: Row, columns: Columns, sample: list[list[str]], options: FileOptions
) -> list[Any]:
    """Try the quick types that the first rows suggest, then text, then report the broken line."""
    ends, width = [columns.source, columns.target], len(sample)
    as_text = [
        text_type(sample[i]) if i in (*ends, columns.weight, columns.direction) else UNUSED
        for i in range(width)
    ]
    quick = list(as_text)
    if all(INTEGER.fullmatch(cell) for end in ends for cell in sample[end]):
        quick[columns.source] = quick[columns.target] = np.int64
    if columns.weight is not None and options.decimal != ",":
        quick[columns.weight] = np.float64
    # Between spaces, a short row does not say which of its cells is the missing one.
    filled = ends + [width - 1] * (layout.separator == " " and columns.weight != width - 1)
    ids_as_text = [as_text[i] if i in ends else kind for i, kind in enumerate(quick)]
    for types in dict.fromkeys(map(tuple, [quick, ids_as_text, as_text])):
        try:
            return parse_columns(layout, layout.offset(first.line), list(types), filled)
        except ValueError:
            continue

    def is_broken(cells: list[str]) -> bool:
        return not max(filled) < len(cells) <= width or not all(cells[i] for i in filled)

    row = layout.find(is_broken, first.line)
    if row is None or "\n" in "".join(row.cells):
        raise _open_quote(layout)
    if len(row.cells) > width:
        problem = f"has {count(len(row.cells), 'cell')}, not {width}"
        remedy = "Quote any cell that holds the separator"
    else:
        problem, remedy = (
            "lacks a cell",
            "Complete or remove it, or start it with # if it is a title",
        )
    raise ValueError(
        f"Line {row.line} {problem}: {some(row.cells)}. {remedy}; "
        "for a list of each node's neighbours pass format='adjlist'."
    )


def _open_quote(layout: Layout) -> ValueError:
    odd = (number for number, line in enumerate(lines(layout.data), 1) if line.count('"') % 2)
    return ValueError(f"Line {next(odd, 1)} opens a quote that it does not close; correct it.")


def _id_links(first: np.ndarray, second: np.ndarray, layout: Layout, options: FileOptions) -> Links:
    if first.dtype.kind == "i":
        return column_links(first, second, options)
    if (first.dtype == object) != (second.dtype == object):
        first, second = (c if c.dtype == object else np.char.decode(c) for c in (first, second))
    codes, cells = factorize(interleave(first, second))
    if any("\n" in cell and layout.separator in cell for cell in cells):
        raise _open_quote(layout)
    if options.format is None and np.bincount(codes[0::2]).max() == 1:
        nodes = {cells[code].strip() for code in codes[0::2]}
        if hold_lists([cells[code].strip() for code in codes[1:400:2]], nodes):
            raise ValueError(
                "Each row seems to list a node's neighbours in one cell; pass format='adjlist' "
                "if so, or format='edges' if each cell is one id."
            )
    cells = without_float_ids(cells, layout.notes)
    ids = typed_ids(cells)
    if "" in ids:
        raise ValueError(f"{layout.where('')} has a blank id; complete or remove it.")
    if isinstance(ids[0], int) and (integers := id_array(ids)).dtype != object:
        return column_links(integers[codes[0::2]], integers[codes[1::2]], options)
    if ids != cells:  # cells that differ only in spaces or in how an accent is stored are one id
        merged, distinct = factorize(id_array(ids))
        codes, ids = merged[codes], cast(list[Hashable], [*distinct])
    if isinstance(ids[0], str):
        layout.notes += review_text_ids(cast(list[str], ids), layout.where)
    return column_links(codes[0::2], codes[1::2], options, ids)
