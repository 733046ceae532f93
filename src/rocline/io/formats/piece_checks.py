"""Checks on the bytes of a piece of text, without which Arrow's reading of it is not trusted."""

from __future__ import annotations

import re
from collections.abc import Iterator
from typing import Any

import numpy as np
from numpy.typing import NDArray

from rocline.inputs.column import Column
from rocline.io.exact import SMALLEST_FULL_FLOAT, WHOLE_FLOATS_END, exceeds_float

# This many bytes stay in cache from one pass to the next.
_STRETCH = 1 << 18
# A float written out has at most 17 digits and a mark after its leading zeros.
_LONG_RUN = 19
_MOST_JUDGED = 64


def count_bytes(piece: bytes, characters: str) -> list[int]:
    """How often each of the characters occurs."""
    counts = [0] * len(characters)
    for _, text in _stretches(piece):
        for place, character in enumerate(characters):
            counts[place] += int(np.count_nonzero(text == ord(character)))
    return counts


def is_out_of_range(column: Column, piece: bytes) -> bool:
    """Whether a float may stand for a number too large or too small for it."""
    size = np.abs(column.values)
    if np.fmax.reduce(size) >= WHOLE_FLOATS_END:
        return True
    if not np.fmin.reduce(size) < SMALLEST_FULL_FLOAT:
        return False
    # Most zeros are written as such. Others have a three-digit exponent, or very many digits.
    text = np.frombuffer(piece, np.uint8)
    signs = np.flatnonzero(text[:-3] == ord("-"))
    signs = signs[(text[signs - 1] | 0x20) == ord("e")]
    digits = [text[signs + step] - np.uint8(ord("0")) < 10 for step in (1, 2, 3)]
    return bool(np.all(digits, axis=0).any()) or b"0" * 200 in piece


def overlong_numbers(piece: bytes, mark: str = ".") -> list[float]:
    """The floats nearest to some of the numbers that have more digits than a float keeps."""
    starts: list[int] = []
    for offset, text in _stretches(piece, _LONG_RUN):
        run = text - np.uint8(ord("0")) < 10
        run |= text == ord(mark)
        for step in (1, 2, 4, 8, _LONG_RUN - 16):
            run = run[:-step] & run[step:]
            if step == 4 and not run.any():
                break
        else:
            run &= text[: len(run)] - np.uint8(ord("1")) < 9
            if run.any():
                starts += (np.flatnonzero(run)[:_MOST_JUDGED] + offset).tolist()
    number = re.compile(rf"-?[\d{mark}]{{{_LONG_RUN},}}(?:[eE][+-]?\d{{1,3}})?")
    near = (piece[max(at - 100, 0) : at + 100] for at in starts[:: len(starts) // _MOST_JUDGED + 1])
    texts = {text for each in near for text in number.findall(each.decode("latin-1"))}
    plain = (text.replace(mark, ".") for text in texts if text.count(mark) == 1)
    return [float(text) for text in plain if exceeds_float(text)]


def _stretches(piece: bytes, overlap: int = 0) -> Iterator[tuple[int, NDArray[Any]]]:
    text = np.frombuffer(piece, np.uint8)
    return ((at, text[at : at + _STRETCH + overlap]) for at in range(0, len(text), _STRETCH))
