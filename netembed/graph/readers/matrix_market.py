"""Matrix Market files, including Network Repository's departures from the standard."""

__lazy_modules__ = ["scipy.io"]

import io
import re
from dataclasses import replace

from scipy.io import mmread

from ..adapters.matrices import matrix_links, name_two_modes
from ..links import Links, check_size
from ..options import FileOptions

PREAMBLE = re.compile(r"(?:[ \t]*+(?:[%#].*+)?\n)*+")
SYMMETRIES = ("symmetric", "skew-symmetric", "hermitian")
SIZE = r"[ \t]*(\d{1,99})[ \t]+(\d{1,99})(?:[ \t]+(\d{1,99}))?[ \t]*$"


def matrix_market_links(text: str, options: FileOptions) -> Links:
    """Nodes keep the file's numbers, which start at 1."""
    standard, is_pattern, notes = _standard_form(text)
    try:
        matrix = mmread(io.BytesIO(standard.encode()), spmatrix=False)
    except (ValueError, OverflowError) as error:
        raise ValueError(
            f"The entries do not fit the Matrix Market header ({error}); "
            "correct it, or pass format='edges' if each line is an edge."
        ) from None
    n_rows, n_columns = matrix.shape
    two_mode = options.two_mode is True or n_rows != n_columns
    if is_pattern:
        matrix = matrix.tocsr().astype(bool)
    links = matrix_links(matrix, replace(options, two_mode=two_mode))
    links.nodes = [*range(1, n_rows + 1)]
    if two_mode:
        links.notes.append("Took the rows and the columns as two modes.")
        name_two_modes(links, links.nodes, [*range(1, n_columns + 1)])
    links.notes = notes + links.notes
    return links


def _standard_form(text: str) -> tuple[str, bool, list[str]]:
    """The text under a standard banner and a checked size line, whether it is a pattern, notes."""
    start = PREAMBLE.match(text).end()  # type: ignore
    preamble, body, notes = text[:start], text[start:].rstrip() + "\n", []
    banner = preamble.lower().partition("matrixmarket")[2].partition("\n")[0]
    dense = "array" in banner
    size = re.match(SIZE, body, re.MULTILINE)
    commented = re.search(rf"^%+{SIZE}\s*\Z", preamble, re.MULTILINE)
    n_lines = body.count("\n")
    has_size = size is not None and (size[3] is None) == dense
    if commented and commented[3] and not dense and (int(commented[3]) == n_lines or not has_size):
        size = commented
    elif size and has_size:
        body, n_lines = body[size.end() + 1 :], n_lines - 1
    else:
        raise ValueError(
            f"Line {len(preamble.splitlines()) + 1} should give the numbers of rows, columns and "
            "entries; add them, or pass format='edges' if each line is an edge."
        )
    n_rows, n_columns = int(size[1]), int(size[2])
    check_size(max(n_rows, n_columns))
    claimed = (n_rows * n_columns - n_rows) // 2 if dense else int(size[3])
    if claimed > n_lines:
        raise ValueError(
            f"The header claims more entries than the file's {n_lines:,} lines, so it may be cut "
            "short; copy it again, or correct the header."
        )
    body = _plain_numbers(body, preamble.count("\n") + (size is not commented))
    has_values = dense or bool(re.match(r"\s*\S+[ \t]+\S+[ \t]+\S", body))
    is_pattern = "pattern" in banner or not has_values
    if is_pattern and has_values:
        notes.append("Did not use the third column: the header says that this is a pattern.")
    kind = "pattern" if is_pattern else "complex" if "complex" in banner else "real"
    symmetry = next((word for word in SYMMETRIES if word in banner.split()), "general")
    if symmetry != "general" and n_rows != n_columns:
        raise ValueError(f"A {symmetry} matrix must be square; correct the header.")
    # As many lines as before, so that SciPy's messages give the file's own line numbers.
    padding = "%\n" * (preamble.count("\n") - 1 - (size is commented))
    head = f"%%MatrixMarket matrix {'array' if dense else 'coordinate'} {kind} {symmetry}\n"
    return f"{head}{padding}{' '.join(filter(None, size.groups()))}\n{body}", is_pattern, notes


def _plain_numbers(body: str, lines_above: int) -> str:
    """SciPy stops reading a number at a character it does not know, so 1,5 would become 1."""
    if not body.encode().translate(None, b"0123456789.eE+- \t\n"):
        return body
    body = re.sub(r"(?<=[\d.])[dD](?=[+-]?\d)", "e", re.sub("%.*", "", body))  # Fortran's 1D+2
    if odd := re.search(r"(?i)(?<!\S)(?![+-]?(nan|inf(inity)?)\s)\S*[^\d\s.e+-]\S*", body):
        line = lines_above + body.count("\n", 0, odd.start()) + 1
        raise ValueError(
            f"Line {line} has {odd[0][:60]!r} where a number like 1.5 belongs; correct it."
        )
    return body
