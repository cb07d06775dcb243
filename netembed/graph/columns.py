"""Decide what each column of an edge table means, for files and data frames alike."""

import re
from collections.abc import Hashable, Sequence
from dataclasses import dataclass, field

import numpy as np

from .links import Links
from .messages import some
from .options import Options
from .weights import WEIGHT_NAMES, note_weight_field, plain_name, weight_field

# Words for a node, and words for an edge's two ends. "FromNodeId" and "actor_1" join them.
_AGENT = "actor|person|user|author|character|member|hero|customer|student|employee|drug"
_THING = "item|movie|film|product|paper|page|comic|book|song|course|event|disease"
NODE = (
    f"(?:node|vertex|id|name|label|numeric|{_AGENT}|{_THING}|protein|gene|interactor|word"
    "|country|city|airport|station|string|preferred)"
)
_END_WORDS = (
    "source:target from:to src:dst src:dest src:tgt src:trg source:destination source:dest "
    "origin:destination origin:dest sender:receiver sender:recipient ego:alter head:tail "
    "parent:child citing:cited follower:followee quelle:ziel von:nach origen:destino "
    "origem:destino source:cible startid:endid subject:object 1:2 a:b u:v i:j row:col v1:v2 n1:n2"
)
ENDS = [tuple(pair.split(":")) for pair in _END_WORDS.split()]
NOT_A_NODE = re.compile(r"|unnamed\d*|index|no|nr|edge(id)?|type|date|time|datetime|timestamp|year")
# These may name a set of nodes, but more often they tell when or how two others are linked.
WHEN_OR_HOW = re.compile("day|week|month|layer|category|relation|interaction|predicate")
# A date, a time of day, or Unix seconds or milliseconds.
TIME = re.compile(r"\d{1,4}([-/.])\d\d?\1\d{1,4}([ T].*)?|\d\d?:\d\d.*|1\d{9}(\d{3}|\.\d+)?")
EDGE_TYPES = ("directed", "undirected", "mutual")  # as Gephi writes them
NAME_THE_ENDS = "name the two columns of nodes with source= and target="


@dataclass
class Columns:
    """Positions in a table. `guessed` marks a weight that no name or option vouches for."""

    source: int
    target: int
    weight: int | None = None
    direction: int | None = None
    guessed: bool = False
    notes: list[str] = field(default_factory=list)


def named_ends(names: Sequence[Hashable]) -> list[tuple[int, int]]:
    """The pairs of columns whose names say that they are an edge's ends, the likeliest first."""
    plain = [plain_name(name) for name in names[:100]]
    pairs = []
    for first, second in ENDS:
        for i, name in enumerate(plain):
            # The first two columns may say anything beside a clear word, as in source_subreddit.
            affix = "." if i == 0 and len(first) > 2 else NODE
            match = re.fullmatch(f"({affix}*){first}({affix}*)", name)
            if not match or name in ("1", "a"):
                continue
            partner = match[1] + second + match[2]
            # With a third of the kind, node1 and node2 are the labels of a matrix.
            third = match[1] + second.translate(str.maketrans("2b", "3c")) + match[2]
            if partner in plain and (third == partner or third not in plain):
                pairs.append((i, plain.index(partner)))
    return pairs


def are_edge_titles(names: Sequence[Hashable]) -> bool:
    """Whether these are usual names for the columns of an edge table."""
    names = names[:4] if len(names) > 20 else names  # among a matrix's labels, any word may occur
    plain = [plain_name(name) for name in names]
    nouns = all(re.fullmatch(f"{NODE}+s?", name) for name in plain[:2])
    return nouns or bool(named_ends(names)) or any(n in WEIGHT_NAMES[:-1] for n in plain[2:])


def choose_columns(names: Sequence[Hashable], sample: list[list[str]], options: Options) -> Columns:
    """`sample` has each column's first cells. Without a header, `names` are the positions."""
    named = list(names) != list(range(len(names)))
    columns = _choose_ends(names, sample, options)
    others = [i for i in range(len(names)) if i not in (columns.source, columns.target)]
    for i in others:
        typed = not named or plain_name(names[i]) in ("type", "edgetype", "direction")
        if typed and any(cell.lower() in ("directed", "undirected") for cell in sample[i]):
            columns.direction = i
    others = [i for i in others if i != columns.direction]

    asked = options.weight_name
    counted = [str(names[i]) for i in others] == ["0"]  # pandas' title for size() or stack()
    if isinstance(asked, int | np.integer):
        columns.weight = _position(names, asked, "weight")
    elif options.weight is True and others and (len(others) == 1 or not named):
        columns.weight = others[0]
    elif named and not counted or options.weight is not None:
        name = weight_field([names[i] for i in others], options)
        columns.weight = None if name is None else list(names).index(name)
        columns.notes += note_weight_field(name, [names[i] for i in others], options)
    elif others:
        _guess_weight(columns, others, sample)
    if columns.weight in (columns.source, columns.target):
        raise ValueError(f"weight={asked!r} is a column of nodes; positions count from 0.")
    return columns


def _choose_ends(names: Sequence[Hashable], sample: list[list[str]], options: Options) -> Columns:
    if len(names) < 2:
        raise ValueError(f"An edge table needs two columns of nodes; this has only {some(names)}.")
    if options.source is not None or options.target is not None:
        source = _position(names, options.source, "source")
        target = _position(names, options.target, "target")
        if source == target:
            raise ValueError(f"source= and target= are the same column; {NAME_THE_ENDS}.")
        return Columns(source, target)
    if pairs := named_ends(names):
        if (0, 1) in pairs and not {0, 1} & set(pairs[0]):
            rivals = [(names[a], names[b]) for a, b in [(0, 1), pairs[0]]]
            raise ValueError(f"The edges could be {rivals[0]} or {rivals[1]}; {NAME_THE_ENDS}.")
        return Columns(*pairs[0])
    plain = [plain_name(name) for name in names]
    free = [i for i, name in enumerate(plain) if not NOT_A_NODE.fullmatch(name)]
    free = [i for i in free if plain[i] not in WEIGHT_NAMES and names[i] != options.weight_name]
    if len(free) < 2 or len(free) > 2 and {"id", "suid"} & {plain[i] for i in free[:2]}:
        raise ValueError(f"It is unclear which of {some(names, 20)} hold nodes; {NAME_THE_ENDS}.")
    if len(free) > 2 and _third_holds_nodes([plain[i] for i in free], [sample[i] for i in free]):
        raise ValueError(
            f"Column {names[free[2]]!r} seems to hold nodes too; {NAME_THE_ENDS} (positions "
            "count from 0), or pass format='adjlist' if each row lists a node's neighbours."
        )
    columns = Columns(free[0], free[1])
    if len(names) > 2 and isinstance(names[0], str):
        columns.notes.append(f"Took {names[free[0]]!r} and {names[free[1]]!r} as the nodes.")
    return columns


def _position(names: Sequence[Hashable], asked: Hashable, option: str) -> int:
    if asked is None:
        raise ValueError(f"{option}= is missing; {NAME_THE_ENDS}.")
    if asked in names:
        return list(names).index(asked)
    if isinstance(asked, int | np.integer):
        matches = [int(asked)] if 0 <= asked < len(names) else []
    else:
        matches = [i for i, name in enumerate(names) if plain_name(name) == plain_name(asked)]
    if len(matches) != 1:
        raise ValueError(
            f"{option}={asked!r} matches no column; choose from {some(names, 20)}, "
            "or give a position from 0."
        )
    return matches[0]


def _third_holds_nodes(names: list[str], sample: list[list[str]]) -> bool:
    """Whether rows are like (time, a, b), (a, relation, b) or (a, friend 1, friend 2)."""
    first, second, third = (set(cells) - {""} for cells in sample[:3])
    stems = [name.rstrip("0123456789") for name in names]
    timed = all(map(TIME.fullmatch, first)) and not any(map(TIME.fullmatch, second))
    if not third:
        return False
    if timed or any(map(WHEN_OR_HOW.fullmatch, names[:2])) or stems[0] != stems[1] == stems[2]:
        return True
    named, numeric = any(stems), [any(map(is_number, cells)) for cells in (first, second, third)]
    # Weights and categories take fewer values than ids do.
    varied = len(third) >= min(len(second) / 2, 10)
    if not named and not numeric[1]:
        few_relations = 3 * len(second) <= len(third) and not any("." in cell for cell in third)
        if numeric[0] > numeric[2] and varied or numeric[0] == numeric[2] and few_relations:
            return True
    if 2 * len(third & (second if numeric[2] else first | second)) < len(third):
        return False
    if not numeric[2]:
        return not first & second or not named
    if not numeric[0]:
        return not named and len(third) >= 10 and not first & second
    if not varied or len(sample[2]) < 3 or are_edge_titles(names):
        return False
    # Where times and ids share numbers, a row's time may be one of its ids, but its ids differ.
    loops = [any(a == b for a, b in zip(*sample[i : i + 2], strict=False)) for i in (0, 1)]
    same_ids = len(third) >= 10 and len(second & third) > 0.9 * len(second | third)
    return not first & second and len(third) > 1 or same_ids and loops == [True, False]


def check_one_set(links: Links, titles: Sequence[Hashable], options: Options) -> None:
    """Refuse to merge user 1 with movie 1."""
    plain = {plain_name(title).removesuffix("id") for title in titles}
    if options.two_mode is not None or not all(plain & {*k.split("|")} for k in (_AGENT, _THING)):
        return
    if np.isin(links.source, links.target).any() and isinstance(links.nodes[0], int):
        raise ValueError(
            f"The columns {some(titles)} share ids but seem to hold two sets of nodes; "
            "pass two_mode=True if they do, or two_mode=False."
        )


def _guess_weight(columns: Columns, others: list[int], sample: list[list[str]]) -> None:
    """Without a header, a weight is a lone column of numbers, or one followed by a time."""
    numeric = [i for i in others if 2 * sum(map(is_number, sample[i])) >= len(sample[i])]
    if len(numeric) == 2 and all(re.fullmatch(r"\d{9,}(\.\d*)?", x) for x in sample[numeric[1]]):
        numeric.pop()
    if len(numeric) > 1:
        raise ValueError(
            f"There is no header, and columns {some(numeric)} (from 0) all hold numbers. Pass "
            f"weight={numeric[0]} or weight=False, or format='matrix' or 'adjlist' if it is one."
        )
    if numeric:
        columns.weight, columns.guessed = numeric[0], True
        columns.notes.append(f"Took the unnamed column {numeric[0]} (from 0) as the weight.")
    if unused := [i for i in others if i not in numeric]:
        columns.notes.append(f"Did not use column {some(unused)} (from 0).")


def is_number(cell: str) -> bool:
    """Whether a cell is a number, with a decimal point or a decimal comma."""
    return re.fullmatch(r"[+-]?[.,]?\d[\d.,]*([eE][+-]?\d+)?", cell, re.ASCII) is not None


def check_guessed_weight(links: Links, column: int | None) -> None:
    """Refuse unnamed numbers that behave like times or like the codes of several relations."""
    assert links.weight is not None
    values = links.weight[:100_000]
    if not len(values) or not np.isfinite(values).all():
        return
    low, high, m = values.min(), values.max(), len(values)
    whole = bool((values == values.round()).all())
    pairs = links.source[:m].astype(np.int64) << 32 | links.target[:m]
    varied = low < high and m >= 20
    if low >= 1e8 or whole and (1800 <= low <= high <= 2100 or low >= 1e6):
        sign = "its values look like dates or ids"
    elif varied and (whole or high > 1000) and (np.diff(values) >= 0).all():
        sign = "it never decreases"
    elif varied and whole and np.count_nonzero(np.diff(np.sort(pairs))) < 0.8 * m:
        sign = "pairs repeat with different values"
    else:
        return
    raise ValueError(
        f"Column {column} (from 0) has no name and may be a timestamp or a category, as {sign}. "
        f"Pass weight=False to ignore it, or weight={column} if it is a weight."
    )


def declare_types(links: Links, codes: np.ndarray, types: Sequence[object]) -> None:
    """Take each record's direction from a Gephi Type column, given as codes into `types`."""
    words = [plain_name(word) for word in types]
    if odd := [types[i] for i, word in enumerate(words) if word not in EDGE_TYPES]:
        raise ValueError(
            f"The column of edge types has {some(odd)} beside Directed or Undirected; "
            "correct it, or pass directed=True or False."
        )
    links.declare_directions(np.array([word == "directed" for word in words])[codes])
