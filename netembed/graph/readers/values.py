"""Turn the text of cells into ids and numbers."""

import re
import unicodedata
from collections import Counter
from collections.abc import Callable, Hashable, Iterable
from itertools import filterfalse, islice

import numpy as np

from ..messages import some

INTEGER = re.compile(r"0|-?[1-9][0-9]{0,99}")
# A whole number that went through a float, as pandas, R and numpy.savetxt write it.
FLOAT_ID = re.compile(r"(0|[1-9][0-9]{0,14})(\.0+)?|[0-9](\.[0-9]+)?[eE]\+(0[0-9]|1[0-4])")
THOUSANDS = re.compile(r"[1-9][0-9]{0,2}\.[0-9]{3}")
SPREADSHEET_ERROR = "#(?:N/A|[A-Z/0]+[!?])"
MISSING = {"", "-", "na", "n/a", "#n/a", "nan", "null", "none"}


def typed_ids(cells: Iterable[str]) -> list[Hashable]:
    """Integers if all are plain integers, so "01" is never 1. Otherwise trimmed, composed text."""
    names = [unicodedata.normalize("NFC", cell.strip().replace("\xa0", " ")) for cell in cells]
    return [*map(int, names)] if all(map(INTEGER.fullmatch, names)) else [*names]


def without_float_ids(cells: list[str], notes: list[str]) -> list[str]:
    """If all are whole numbers, those that are written as floats become plain."""
    if not all(map(FLOAT_ID.fullmatch, cells)) or all(map(str.isdigit, cells)):
        return cells
    if not all(float(cell).is_integer() for cell in cells):
        return cells
    notes.append("Took ids written like 7.0 as integers.")
    return [str(int(float(cell))) for cell in cells]


def review_text_ids(ids: list[str], where: Callable[[str], str]) -> list[str]:
    """Notes on ids that may be slips. A spreadsheet's residue among numbers is refused."""
    words = list(islice(filterfalse(INTEGER.fullmatch, ids), 4))
    if len(words) < 4 and 2 * len(words) < len(ids):
        for word in words:
            if re.fullmatch(f"{SPREADSHEET_ERROR}|(?i:total|sum)|-+", word):
                raise ValueError(f"{where(word)} has {word!r} among numeric ids; remove it.")
        return [f"The ids are text, not integers, because of {some(words)}."]
    loose = [unicodedata.normalize("NFKC", name).casefold().rstrip(".") for name in ids]
    if len(set(loose)) == len(ids):
        return []
    times = Counter(loose)
    alike = sorted((key, name) for key, name in zip(loose, ids, strict=True) if times[key] > 1)
    return [f"Kept ids apart that look alike: {some(name for _, name in alike)}."]


def check_points(cells: list[str], where: Callable[[str], str]) -> None:
    """Between semicolons, 950 and 1.250 may well be two whole numbers."""
    pointed = [cell for cell in cells if not cell.isdigit()]
    if 0 < len(pointed) < len(cells) and all(map(THOUSANDS.fullmatch, pointed)):
        raise ValueError(
            f"{where(pointed[0])} has {pointed[0]!r}, whose point may mark decimals or thousands; "
            "pass decimal='.' or decimal=','."
        )


def _number_pattern(decimal: str) -> re.Pattern[str]:
    point, group = re.escape(decimal), "[ '" + ",."[decimal == ","] + "]"
    whole = rf"(\d+|[1-9]\d{{0,2}}({group}\d{{3}})+)"
    return re.compile(rf"[+-]?(({whole}({point}\d*)?|{point}\d+)(e[+-]?\d+)?|inf(inity)?)")


def numbers(cells: Iterable[str], decimal: str | None, where: Callable[[str], str]) -> np.ndarray:
    """Floats, with NaN for a missing value. One decimal mark must fit every cell.

    `where` names the place of a cell, for a message.
    """
    cells = list(cells)
    plain = [unicodedata.normalize("NFKC", cell).strip().lower() for cell in cells]
    plain = [cell.replace("\u2212", "-") for cell in plain]
    misfits = {}
    for mark in decimal or ".,":
        fits = _number_pattern(mark).fullmatch
        misfits[mark] = [i for i, cell in enumerate(plain) if not (fits(cell) or cell in MISSING)]
    mark = min(misfits, key=lambda mark: len(misfits[mark]))
    if misfits[mark]:
        cell = cells[misfits[mark][0]]
        raise ValueError(
            f"{where(cell)} has {cell[:60]!r} where a number like 1{mark}5 belongs; "
            "correct it, or pass weight=False to ignore a column of weights."
        )
    if not decimal and not any(misfits.values()) and (commas := [c for c in cells if "," in c]):
        raise ValueError(
            f"{where(commas[0])} has {commas[0]!r}, whose comma may mark decimals or thousands; "
            "pass decimal=',' or decimal='.'."
        )
    table = str.maketrans(mark, ".", " '" + ",."[mark == ","])
    return np.array([np.nan if cell in MISSING else float(cell.translate(table)) for cell in plain])
