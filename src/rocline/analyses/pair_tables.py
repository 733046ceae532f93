"""Differences between pairs, as rows of a table and as a section."""

from __future__ import annotations

from collections.abc import Sequence
from typing import Any

from rocline.inference.contrasts import Pair
from rocline.phrasing import cell, ci_title, p_text, span
from rocline.sections import Section

_PARTS = ("first", "second", "difference", "se", "low", "high", "df", "null", "p_value", "p_holm")


def pair_row(pair: Pair) -> dict[str, Any]:
    """The numbers of one pair."""
    return {part: getattr(pair, part) for part in _PARTS}


def pairs_section(title: str, pairs: Sequence[tuple[str, Pair]]) -> Section:
    """A row per pair, whose name ends with the words that come with it."""
    adjusted = any(pair.p_holm != pair.p_value for _, pair in pairs)
    rows = [
        (
            f"{pair.first} - {pair.second}{ending}",
            cell(pair.difference),
            span(pair.low, pair.high),
            cell(pair.se),
            p_text(pair.p_value),
            p_text(pair.p_holm) * adjusted,
        )
        for ending, pair in pairs
    ]
    first = pairs[0][1]
    head = ("", "Difference", ci_title(first.level), "SE", "p", "Holm p")
    methods = "; ".join(dict.fromkeys(pair.method for _, pair in pairs))
    return Section(title, head, rows).saying(first.claim, f"Method: {methods}.")
