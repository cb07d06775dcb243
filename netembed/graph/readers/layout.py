"""Find how a delimited text is laid out: its separator, comments and first rows."""

import csv
import re
from collections import Counter
from collections.abc import Callable, Iterable, Iterator
from dataclasses import dataclass, field
from itertools import islice
from typing import NamedTuple

from ..messages import count
from ..options import FileOptions
from .text import LINE, Buffer, decode, last_comment_mark, lines
from .values import SPREADSHEET_ERROR

SAMPLE_ROWS, SAMPLE_CHARACTERS = 200, 200_000
MARKED = re.compile(r"[ \t]*[#%]|sep=.$")
TAG = re.compile(r"[ \t]*[#%]\w")  # a comment, or an id such as a hashtag
WORD = re.compile(r'"((?:[^"]|"")*)"(?![^ \t\n])|([^ \t\n]+)')
# Rows in which spaces separate the cells, although they also have a tab or a comma.
SPACED = re.compile(
    r"[\d.-]+ [ \t\d.eE+-]+|[\d.-]+\t[\d.-]+ [ \t\d.eE+-]+|(\S+(?<![,;]) ){2}-?\d+,\d+"
)


class Row(NamedTuple):
    line: int
    cells: list[str]


@dataclass
class Layout:
    """A table's text, with its comments blanked so that the other lines keep their numbers."""

    data: Buffer
    separator: str
    comments: list[str] = field(default_factory=list)
    sample: list[Row] = field(default_factory=list)
    notes: list[str] = field(default_factory=list)

    def rows(self) -> Iterator[Row]:
        """Each row that has content. Slow: for the first rows, and to find a line to report."""
        reader = csv.reader(lines(self.data), delimiter=self.separator, skipinitialspace=True)
        line = 1
        try:
            for cells in map(words, lines(self.data)) if self.separator == " " else reader:
                if cells := _trimmed(cells):
                    yield Row(line, cells)
                line = max(line, reader.line_num) + 1
        except csv.Error:
            raise ValueError(f"Line {line} has an endless cell; close its quote.") from None

    def find(self, test: Callable[[list[str]], bool], first_line: int = 1) -> Row | None:
        return next(
            (row for row in self.rows() if row.line >= first_line and test(row.cells)), None
        )

    def where(self, cell: str) -> str:
        row = self.find(lambda cells: cell.strip() in cells)
        return f"Line {row.line}" if row else "A line"

    def offset(self, line: int) -> int:
        return next(islice(LINE.finditer(self.data), line - 1, None)).start()

    @property
    def width(self) -> int:
        """The commonest number of cells in a row."""
        return _commonest(len(row.cells) for row in self.sample)


def find_layout(data: Buffer, options: FileOptions) -> Layout:
    filled = (line.rstrip("\n") for line in lines(data) if line.strip())
    head = _sample((line for line in filled if TAG.match(line) or not MARKED.match(line)), len)
    plain = [line for line in head if not MARKED.match(line)]
    basis = plain if len(plain) > 1 else head
    layout = Layout(data, options.separator or _separator(basis))
    _blank_comments(layout, head, basis)
    layout.sample = _sample(layout.rows(), lambda row: len(row.cells))
    if not layout.sample:
        raise ValueError("The file has no edges; check that it is the one you meant.")
    if any(TAG.match(row.cells[0]) for row in layout.sample[1:]):
        layout.notes.append("Took a leading # or % as part of an id, where the row fits the table.")
    return layout


def words(line: str) -> list[str]:
    """The cells of a line in which spaces and tabs separate them, outside double quotes."""
    return [bare or quoted.replace('""', '"') for quoted, bare in WORD.findall(line)]


def _split(line: str, separator: str) -> list[str]:
    if separator == " ":
        return words(line)
    return _trimmed(re.sub(r'"[^"]*"', "x", line).split(separator))


def _trimmed(cells: list[str]) -> list[str]:
    cells = [cell.strip() for cell in cells]
    while cells and not cells[-1]:
        cells.pop()
    return cells


def _sample(items: Iterable, size: Callable[..., int]) -> list:
    sample, total = [], 0
    for item in islice(items, SAMPLE_ROWS):
        sample.append(item)
        total += size(item)
        if total > SAMPLE_CHARACTERS and len(sample) > 5:
            break
    return sample


def _commonest(values: Iterable[int]) -> int:
    return max(Counter(values).items(), key=lambda item: item[::-1], default=(0, 0))[0]


def _separator(rows: list[str]) -> str:
    """The delimiter that splits most rows alike. Spaces, which also occur in names, come last."""
    spaced = sum(bool(SPACED.fullmatch(row)) for row in rows)
    if 2 * spaced > len(rows) and not all("\t" in row and " " not in row for row in rows):
        return " "
    best, best_score = " ", (0, 0)
    for separator in "\t;,|":
        widths = [len(_split(row, separator)) for row in rows if separator in row]
        score = len(widths), widths.count(_commonest(widths))
        # A title may lack the delimiter, but then the rows at the end have it.
        common = 2 * len(widths) >= len(rows) or all(separator in row for row in rows[-2:])
        if common and score > best_score:
            best, best_score = separator, score
    return best


def _blank_comments(layout: Layout, head: list[str], basis: list[str]) -> None:
    """A line that starts with # or % is a comment, unless it is a row with an id like #tag."""
    data, separator = layout.data, layout.separator
    rows = [_split(line, separator) for line in basis]
    gaps = max(_commonest(map(len, rows)) - 1, 1)
    numbered = all(cell.isdigit() for row in rows[1:] for cell in row[:1]) and len(rows) > 1
    if separator == " ":
        tagged = any(TAG.match(cell) for line in head for cell in words(line)[1:])
        tagged |= any(
            TAG.match(b) and not TAG.match(a) for a, b in zip(head, head[1:], strict=False)
        )
        row = rf"\S*(?:[ \t]+\S+){{{gaps}}}[ \t\r]*$" if tagged else "(?!)"
    else:
        row = rf"(?:[^{separator}\n]*+[{separator}]){{{gaps}}}"
    keep = f"(?!{SPREADSHEET_ERROR})" if numbered else rf"(?![#%][\w\x80-\xff]{row})"
    last = max(last_comment_mark(data), 0 if data[:4] == b"sep=" else -1)
    if last < 0:
        return
    # A quoted cell may run over several lines, and none of them is a comment.
    has_quotes = separator != " " and data.find(b'"', 0, last) >= 0
    quoted = rf'(?<![^\n{separator}])"[^"]*"|' if has_quotes else ""
    pattern = re.compile(rf"(?m){quoted}^[ \t]*{keep}([#%][^\r\n]*|\Asep=.(?=\r?$))".encode())
    end = len(data) if has_quotes else data.find(b"\n", last) + 1 or len(data)
    for start, stop in [match.span(1) for match in pattern.finditer(data, 0, end) if match[1]]:
        layout.comments.append(decode(data, start, stop))
        data[start:stop] = b" " * (stop - start)
    if layout.comments:
        layout.notes.append(f"Skipped {count(len(layout.comments), 'comment line')}.")
