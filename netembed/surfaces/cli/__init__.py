"""The `netembed` command. Nothing heavy is imported until the arguments are known to be good."""

import atexit
import gc
import os
import sys
from collections.abc import Iterator, Sequence
from contextlib import contextmanager

from netembed.graph.garbage import old_objects_spared

from .cache import use_compilation_cache
from .parser import build_parser
from .wording import in_flags

MISTAKE, INTERRUPTED, BROKEN_PIPE = 1, 130, 141
OBJECTS_PER_COLLECTION = 1_000_000


def main(argv: Sequence[str] | None = None) -> int:
    """Run one command and return its exit status."""
    parser = build_parser()
    args = parser.parse_args(argv)
    if args.command is None:
        parser.print_help()
        return 0
    try:
        args.cache = None if args.command == "info" else use_compilation_cache()
        with _seldom_collecting():
            from . import commands

            getattr(commands, args.command)(args)
        sys.stdout.flush()
    except BrokenPipeError:
        # The reader, such as `head`, has had enough. Python would complain again on exit.
        os.dup2(os.open(os.devnull, os.O_WRONLY), sys.stdout.fileno())
        return BROKEN_PIPE
    except (ValueError, FloatingPointError, OSError, MemoryError) as error:
        print(f"netembed {args.command}: error: {_explain(error)}", file=sys.stderr)
        return MISTAKE
    except KeyboardInterrupt:
        kept = getattr(args, "checkpoint", None)
        advice = f"; the same command resumes from {kept}" if kept and kept.exists() else ""
        print(f"netembed {args.command}: interrupted{advice}", file=sys.stderr)
        return INTERRUPTED
    return 0


@contextmanager
def _seldom_collecting() -> Iterator[None]:
    """Importing and tracing make many objects but little garbage, so searching them is wasted."""
    thresholds = gc.get_threshold()
    gc.set_threshold(OBJECTS_PER_COLLECTION)
    atexit.register(gc.freeze)
    # A fit then finds this done, and does not first search all that was imported.
    with old_objects_spared():
        try:
            yield
        finally:
            gc.freeze()  # or the lower threshold would set off that search
            gc.set_threshold(*thresholds)


def _explain(error: Exception) -> str:
    if isinstance(error, MemoryError):
        return "The memory ran out: use a smaller --dim, or a larger machine."
    if isinstance(error, OSError) and error.filename:
        return f"{error.filename}: {error.strerror}."
    return " ".join(in_flags(str(error)).splitlines())
