"""Writing a file so that a failure loses nothing, and reading one only if it is whole."""

import os
import secrets
import shutil
from collections.abc import Iterator, Mapping
from contextlib import contextmanager
from functools import reduce
from pathlib import Path
from typing import Any

import numpy as np


def writable(path: str | os.PathLike[str]) -> Path:
    """The absolute path, if a file can be written there."""
    target = Path(path).resolve()
    if not target.parent.is_dir():
        raise FileNotFoundError(f"Cannot write {path}: its folder does not exist. Create it first.")
    if target.exists() and not target.is_file():
        raise OSError(f"Cannot write {path}: it exists and is not a plain file. Name a file.")
    return target


@contextmanager
def replacing(path: str | os.PathLike[str]) -> Iterator[Path]:
    """Yield a path beside `path` to write to, and move that file over `path` once it is whole."""
    target = writable(path)
    # The name's end is kept for its suffixes. All of it could pass the file system's limit.
    partial = target.with_name(f".{secrets.token_hex(4)}.{target.name[-50:]}")
    try:
        partial.touch()
        if target.is_file():
            shutil.copymode(target, partial)
        yield partial
        with partial.open("rb+") as file:
            os.fsync(file.fileno())
        partial.replace(target)
    finally:
        partial.unlink(missing_ok=True)


@contextmanager
def checked_arrays(
    path: str | os.PathLike[str], marker: str, complaint: str
) -> Iterator[Mapping[str, np.ndarray]]:
    """Yield the arrays of an undamaged .npz file that has one named `marker`.

    Any other file, and any failure to make sense of the arrays, is a ValueError of `complaint`.
    """
    with Path(path).open("rb") as file:
        try:
            with np.lib.npyio.NpzFile(file, allow_pickle=False) as arrays:
                # NumPy reads only as far as an array's shape says, which can skip the checksum.
                if marker not in arrays or arrays.zip is None or arrays.zip.testzip():
                    raise ValueError("An array is missing or fails its checksum.")
                yield arrays
        except MemoryError:
            raise
        except Exception as error:  # zipfile and NumPy have a dozen kinds for damaged bytes
            raise ValueError(complaint) from error


def flattened(tree: Mapping[str, Any], separator: str) -> dict[str, Any]:
    """The leaves of nested mappings, each under its path of keys."""
    flat: dict[str, Any] = {}
    for key, value in tree.items():
        if isinstance(value, Mapping):
            leaves = flattened(value, separator)
            flat |= {key + separator + path: leaf for path, leaf in leaves.items()}
        else:
            flat[key] = value
    return flat


def nested(flat: Mapping[str, Any], separator: str) -> dict[str, Any]:
    """The inverse of `flattened`."""
    tree: dict[str, Any] = {}
    for path, leaf in flat.items():
        *parents, key = path.split(separator)
        reduce(lambda branch, name: branch.setdefault(name, {}), parents, tree)[key] = leaf
    return tree
