"""Spell requests and options as the command line takes them."""

from __future__ import annotations

import os
import shlex
import subprocess
from collections.abc import Iterator

from rocline.app.declaring import items_of
from rocline.app.options import Request, declared_as


def spell_option(name: str, value: str) -> str:
    """For `InputError.spelled`: pos_label='ill' becomes --positive ill."""
    declared = declared_as(name)
    flag = declared.flag if declared else "--" + name.replace("_", "-")
    if value in ("", "True"):
        return flag
    if value[0] in "'\"" and "\\" not in value:
        return f"{flag} {quoted(value[1:-1])}"
    return f"{flag} {value}"


def command_line(request: Request, file_name: str) -> str:
    """The command that runs `request`, with users' text quoted for this system's shell."""
    path = os.path.join(os.curdir, file_name) if file_name[:1] == "-" != file_name else file_name
    return " ".join(["rocline analyze", quoted(path), *_arguments(request)])


def _arguments(request: Request) -> Iterator[str]:
    for name, value in request.typed().items():
        declared = request.options()[name]
        if value is True:
            yield declared.flag
        elif declared.pair:
            yield f"{declared.flag} {value[0]} {value[1]}"
        else:
            yield from (f"{declared.flag} {quoted(str(item))}" for item in items_of(value, name))


def quoted(word: str) -> str:
    """A user's text as one word of this system's shell."""
    if os.name != "nt" or shlex.quote(word) == word:
        return shlex.quote(word)
    # A space forces quotes, which keep & and | from reaching the shell. It goes first, since
    # backslashes at the end must be doubled.
    return '"' + subprocess.list2cmdline([f" {word}"])[2:]
