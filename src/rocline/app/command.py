"""Spell requests and options as the command line takes them."""

from __future__ import annotations

import os
import shlex
import subprocess
from collections.abc import Iterator

from rocline.app.request import Request

_FLAGS = {
    "scores": "score",
    "thresholds": "threshold",
    "classes": "class",
    "indicators": "indicator",
    "labels": "class",
    "pos_label": "positive",
    "sample_weight": "weight",
    "null": "null-auc",
    "rng": "seed",
    "quantiles": "gains",
    "confidence": "guarantee",
}


def flag(name: str) -> str:
    """The flag of a request field or library option."""
    return "--" + _FLAGS.get(name, name).replace("_", "-")


def spell_option(name: str, value: str) -> str:
    """For `InputError.spelled`: pos_label='ill' becomes --positive ill."""
    if value in ("", "True"):
        return flag(name)
    if value[0] in "'\"" and "\\" not in value:
        return f"{flag(name)} {_quoted(value[1:-1])}"
    return f"{flag(name)} {value}"


def command_line(request: Request, file_name: str, **others: str | None) -> str:
    """The command that runs `request`, with users' text quoted for this system's shell."""
    path = os.path.join(os.curdir, file_name) if file_name[:1] == "-" != file_name else file_name
    second = [f"{flag(name)} {_quoted(text)}" for name, text in others.items() if text is not None]
    return " ".join(["rocline analyze", _quoted(path), *_arguments(request), *second])


def _arguments(request: Request) -> Iterator[str]:
    for field in request.given():
        value, name = getattr(request, field), flag(field)
        if value is True:
            yield name
        elif field.startswith("partial_"):
            yield f"{name} {value[0]} {value[1]}"
        elif field == "order" and not any("," in rating for rating in value):
            yield f"{name} {_quoted(','.join(value))}"
        else:
            for item in value if isinstance(value, tuple) else [value]:
                yield f"{name} {_quoted(str(item))}"


def _quoted(word: str) -> str:
    if os.name != "nt" or shlex.quote(word) == word:
        return shlex.quote(word)
    # The trailing space forces quotes, which keep & and | from reaching the shell.
    return subprocess.list2cmdline([f"{word} "])[:-2] + '"'
