"""From a path to text, within a size limit."""

import bz2
import codecs
import gzip
import io
import lzma
import mmap
import re
import zlib
from collections.abc import Callable, Iterator
from functools import partial
from pathlib import Path
from typing import Any

import numpy as np

from ..threads import chunks, in_threads

# Writing into one of these never reaches the file.
Buffer = mmap.mmap | bytearray
LINE = re.compile(rb".*\n|.+")
MAX_BYTES = 2**32
MAP_ABOVE = 2**24  # bytes; mapping a large file saves copying it
COMPRESSED: dict[bytes, Callable[..., Any]] = {
    b"\x1f\x8b": gzip.open,
    **{b"BZh%d1AY" % level: bz2.open for level in range(1, 10)},
    b"\xfd7zXZ": lzma.open,
}
_CONVERT = "; save it as GraphML or as a table of edges."
# How files open that might otherwise pass for a table.
FOREIGN = {
    rb"(?s)PK\x03\x04|.{257}ustar[\0 ]|\xd0\xcf\x11\xe0": (
        "This is an archive or a workbook; unpack it, or save the sheet as CSV."
    ),
    rb"""[\s\[]*\{\s*["']|\s*\[\s*[\[(]|\s*[\[(]['"\w]+, ?['"\w]+(, ?[\d.]+)?[\])],?\r?\n""": (
        "This is JSON or Python; load it, then give as_graph its edges or a NetworkX graph."
    ),
    rb"version https://git-lfs": "This is a Git LFS pointer, not the data; run git lfs pull.",
    rb"(/[*/].*)?\s*(strict )?(di)?graph\b[^\n\[,]*\s*\{[^'}]": f"This is Graphviz DOT{_CONVERT}",
    rb"(\xef\xbb\xbf)?nodedef>": f"This is GDF{_CONVERT}",
    rb"(c\b.*\n)*p [a-z]+ \d+ \d+\s+[acen] ": f"This is DIMACS{_CONVERT}",
    rb"(?i)\s*dl[\s,]+n[rc]? ?=": f"This is UCINET DL{_CONVERT}",
    rb"\s*\|.*\n\|[ :]*---": "This is a Markdown table; remove its line of dashes.",
}


def load(file: Path) -> Buffer:
    """The file's bytes, decompressed if need be."""
    size = file.stat().st_size
    _check_bytes(size)
    with file.open("rb") as stream:
        large = size > MAP_ABOVE
        raw = mmap.mmap(stream.fileno(), 0, access=mmap.ACCESS_COPY) if large else _read(stream)
    for signature, opener in COMPRESSED.items():
        if raw[:9].startswith(signature):
            raw = _read(opener(io.BytesIO(raw)))
    for opening, message in FOREIGN.items():
        if re.match(opening, raw[:4096]):
            raise ValueError(message)
    return raw


def _read(stream: Any) -> bytearray:
    out = bytearray()
    try:
        while piece := stream.read(2**22):
            out += piece
            _check_bytes(len(out))
    except (OSError, EOFError, zlib.error, lzma.LZMAError) as error:
        raise ValueError(f"The file is damaged ({error}); copy it again.") from None
    return out


def _check_bytes(size: int) -> None:
    if size > MAX_BYTES:
        raise ValueError(
            f"The text is over the limit of {MAX_BYTES:,} bytes; "
            "load it in parts and give as_graph a sparse matrix."
        )


def to_utf8(raw: Buffer, encoding: str | None) -> Buffer:
    """UTF-8 in which every line ends in "\\n". It stays bytes, to be decoded in pieces."""
    data = bytearray(decode(raw, encoding=encoding), "utf-8") if encoding else raw
    if data[:3] == codecs.BOM_UTF8:
        data = bytearray(memoryview(data)[3:])
    if any(in_threads(partial(_has_lone_return, data), chunks(len(data), 16))):
        data = bytearray(data[:].replace(b"\r\n", b"\n").replace(b"\r", b"\n"))
    return data


def _has_lone_return(data: Buffer, part: slice) -> bool:
    text = np.frombuffer(data, np.uint8)[part.start : part.stop + 1]
    returns = text[: part.stop - part.start] == ord("\r")
    if not returns.any():
        return False
    returns[: len(text) - 1] &= text[1:] != ord("\n")
    return bool(returns.any())


def last_comment_mark(data: Buffer) -> int:
    """The offset of the last # or %, or -1. Chunks let the second search run in the cache."""
    for part in reversed(chunks(len(data), 4)):
        if (last := max(data.rfind(mark, part.start, part.stop) for mark in (b"#", b"%"))) >= 0:
            return last
    return -1


def decode(data: Buffer, start: int = 0, stop: int | None = None, encoding: str = "utf-8") -> str:
    try:
        text = data[start:stop].decode(encoding)
    except UnicodeDecodeError as error:
        line = len(data[: start + error.start + 1].splitlines())
        raise ValueError(
            f"Line {line} is not {encoding} text. Save the file as UTF-8, or name its "
            "encoding, as in encoding='cp1252' or 'utf-16'."
        ) from None
    if "\0" in text:
        line = data[: data.find(b"\0", start)].count(b"\n") + 1
        raise ValueError(f"Line {line} has a NUL byte; remove it, or pass encoding='utf-16'.")
    return text.replace("\r\n", "\n") if "\r" in text else text


def lines(data: Buffer) -> Iterator[str]:
    """Each line with its end."""
    return (decode(data, *match.span()) for match in LINE.finditer(data))
