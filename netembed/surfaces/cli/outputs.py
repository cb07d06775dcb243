"""Refusing an output before any time is spent on it."""

import tempfile
from argparse import Namespace
from pathlib import Path


def check_outputs(args: Namespace, *paths: Path) -> None:
    """Make sure that each file can be written, and that it replaces nothing unasked."""
    named = (value for name, value in vars(args).items() if name != "output")
    inputs = [value for value in named if isinstance(value, Path) and value.is_file()]
    for path in paths:
        if path.is_dir():
            raise ValueError(f"{path} is a folder: name a file with -o.")
        if path.exists() and any(map(path.samefile, inputs)):
            raise ValueError(f"{path} is an input of this command: choose another name with -o.")
        if path.exists() and not args.force:
            raise ValueError(f"{path} exists: pass --force to overwrite it, or choose another -o.")
        folder = next(folder for folder in path.resolve().parents if folder.exists())
        if not folder.is_dir():
            raise ValueError(f"{folder} is a file and not a folder: choose another -o.")
        try:
            tempfile.TemporaryFile(dir=folder).close()
        except OSError as error:
            raise ValueError(
                f"Cannot write in {folder} ({error.strerror}): choose another -o."
            ) from None


def check_table_output(args: Namespace) -> None:
    if args.output is not None:
        if args.output.suffix.lower() != ".csv" and not args.output.is_dir():
            raise ValueError(f"The table is written as CSV: end {args.output} in .csv.")
        check_outputs(args, args.output)


def in_its_folder(path: Path) -> Path:
    """The path, once its folder exists."""
    path.parent.mkdir(parents=True, exist_ok=True)
    return path
