"""From a path to text, within a size limit."""

import bz2
import gzip
import io
import lzma
import re
import zlib
from collections.abc import Callable, Iterator
from pathlib import Path
from typing import Any

MAX_BYTES = 2**32
COMPRESSED: dict[bytes, Callable[..., Any]] = {
    b"\x1f\x8b": gzip.open,
    b"BZh91AY": bz2.open,
    b"\xfd7zXZ": lzma.open,
}


def load(file: Path) -> bytes:
    """The file's bytes, decompressed if need be."""
    _check_bytes(file.stat().st_size)
    raw = file.read_bytes()
    for signature, opener in COMPRESSED.items():
        if raw.startswith(signature):
            raw = _decompress(opener(io.BytesIO(raw)))
    if raw.startswith(b"PK\x03\x04") or raw[257:263] in (b"ustar\0", b"ustar "):
        raise ValueError("This is an archive or a workbook; unpack it, or save the sheet as CSV.")
    if raw.startswith(b"version https://git-lfs"):
        raise ValueError("This is a Git LFS pointer, not the data; run git lfs pull.")
    return raw


def _decompress(stream: Any) -> bytes:
    out = io.BytesIO()
    try:
        while out.write(stream.read(2**24)):
            _check_bytes(out.tell())
    except (OSError, EOFError, zlib.error, lzma.LZMAError) as error:
        raise ValueError(f"The compressed data is damaged ({error}); copy it again.") from None
    return out.getvalue()


def _check_bytes(size: int) -> None:
    if size > MAX_BYTES:
        raise ValueError(
            f"The text is over the limit of {MAX_BYTES:,} bytes; "
            "load it in parts and give as_graph a sparse matrix."
        )


def decode(raw: bytes, encoding: str | None) -> str:
    """Text with "\\n" for every kind of line end."""
    try:
        text = raw.decode(encoding or "utf-8").removeprefix("\ufeff")
    except UnicodeDecodeError as error:
        line = len(raw[: error.start + 1].splitlines())
        raise ValueError(
            f"Line {line} is not {error.encoding} text. Save the file as UTF-8, or name its "
            "encoding, as in encoding='cp1252' or 'utf-16'."
        ) from None
    if "\r" in text:
        text = io.IncrementalNewlineDecoder(None, translate=True).decode(text, final=True)
    if "\0" in text:
        line = line_at(text, text.index("\0"))
        raise ValueError(f"Line {line} has a NUL byte; remove it, or pass encoding='utf-16'.")
    return text


def line_at(text: str, offset: int) -> int:
    return text.count("\n", 0, offset) + 1


def lines(text: str, start: int = 0) -> Iterator[str]:
    """Each line with its end, without copying the whole text."""
    return (match[0] for match in re.compile(r".*\n|.+").finditer(text, start))
