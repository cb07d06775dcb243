"""Find the weights among an input's fields, and check them."""

import re
from collections.abc import Hashable, Iterable
from typing import Any

import numpy as np

from .links import Links
from .messages import count, some
from .options import Options

# In order of preference. Only these are taken unasked, so a time or a category never is.
WEIGHT_NAMES = (
    *("weight", "weights", "edgeweight", "wt", "gewicht", "poids", "peso"),
    *("combinedscore", "value", "strength", "count", "frequency", "freq", "score", "sign", "w"),
)


def plain_name(name: object) -> str:
    """A field's name without its case, spaces and punctuation."""
    return re.sub(r"[\W_]", "", str(name)).casefold()


def _without_unit(name: object) -> str:
    return plain_name(re.sub(r"[(\[].*", "", str(name)))


def weight_field(fields: Iterable[Hashable], options: Options) -> Hashable:
    """The field that holds the weights: the one asked for, one with a usual name, or None."""
    fields, asked = list(fields), options.weight_name
    if asked is not None and asked in fields:
        return asked
    if options.weight is False:
        return None
    for name in WEIGHT_NAMES if asked is None else [plain_name(asked)]:
        matches = [field for field in fields if plain_name(field) == name]
        matches = matches or [field for field in fields if _without_unit(field) == name]
        if len(matches) > 1:
            raise ValueError(f"The weight could be any of {some(matches)}; name it with weight=.")
        if matches:
            return matches[0]
    if options.weight is not None:
        raise ValueError(
            f"weight={options.weight!r} matches nothing; the edges have "
            f"{some(fields, 20) or 'no other fields'}. Name one, or pass weight=False."
        )
    return None


def note_weight_field(field: Hashable, fields: Iterable[Hashable], options: Options) -> list[str]:
    """What to tell a user who named no weight: the field taken for it, or those passed over."""
    if options.weight is not None or plain_name(field) == "weight":
        return []
    if field is not None:
        return [f"Took {field!r} as the weight; weight=False ignores it."]
    unused = some(name for name in fields if name != "")
    return [f"Unweighted: did not use {unused}; weight= names one to use."] if unused else []


def as_weights(values: Any) -> np.ndarray:
    """Real numbers as float64, with NaN for None."""
    try:
        if np.iscomplexobj(values):
            raise TypeError("they are complex")
        if getattr(values, "dtype", np.dtype(float)).kind in "mM":
            raise TypeError("they are times")
        return np.asarray(values, np.float64)
    except (TypeError, ValueError, OverflowError) as error:
        raise ValueError(
            f"The weights are not all real numbers ({error}); convert them, or pass weight=False."
        ) from None


def clean_weights(links: Links, options: Options) -> None:
    """Leave only records of finite positive weight, or refuse."""
    if links.weight is None:
        return
    if len(links.weight) and not (links.weight.min() > 0 and links.weight.max() < np.inf):
        _remove_missing(links, links.weight, options)
        _convert_negative(links, links.weight, options.negative)
        if zeros := int((links.weight == 0).sum()):
            links.notes.append(f"Left out {count(zeros, 'link')} of weight zero.")
            links.keep(links.weight != 0)
    if options.weight is False or links.binary:
        links.weight = None


def _remove_missing(links: Links, weight: np.ndarray, options: Options) -> None:
    if np.isinf(weight).any():
        raise ValueError(
            f"The edge {links.name_first(np.isinf(weight))} has an infinite weight; "
            "give it a finite one or remove it."
        )
    missing = np.isnan(weight)
    if not missing.any():
        return
    if not options.nan_is_unknown:
        raise ValueError(
            f"The weight of {links.name_first(missing)} is missing or NaN ({missing.sum():,} in "
            "all). Fill it in, pass unknown='nan' if such pairs were not observed, or "
            "weight=False to ignore a weight column."
        )
    pairs = np.c_[links.source[missing], links.target[missing]]
    links.unknown = np.concatenate([links.unknown, pairs])
    links.notes.append(f"Took {count(len(pairs), 'missing value')} as unknown pairs.")
    links.keep(~missing)


def _convert_negative(links: Links, weight: np.ndarray, rule: str | None) -> None:
    negative = weight < 0
    if not negative.any():
        return
    if rule is None:
        raise ValueError(
            f"The edge {links.name_first(negative)} has the negative weight "
            f"{weight[negative][0]:g} ({negative.sum():,} in all). Pass negative='clip' to drop "
            "such edges, 'abs' to drop the signs, or 'shift' to raise all until the least is 0."
        )
    if rule == "shift":
        links.weight = weight - weight.min()
        links.notes.append(f"Added {-weight.min():g} to every weight.")
    else:
        links.weight = np.abs(weight) if rule == "abs" else np.maximum(weight, 0)
        verb = "Dropped the sign of" if rule == "abs" else "Set to zero"
        links.notes.append(f"{verb} {count(int(negative.sum()), 'negative weight')}.")
