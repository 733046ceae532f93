"""The requests that the calculator computes: a form goes in, and a reply comes out."""

from __future__ import annotations

import json
from collections.abc import Callable
from typing import Any, NamedTuple

from rocline.app.web.data.view import DataView
from rocline.app.web.forms import Form, malformed, problem
from rocline.app.web.points.answers import answer_points, points_file
from rocline.app.web.points.pasted import read_paste
from rocline.app.web.uploads import Gone, TooLarge
from rocline.errors import InputError

Answer = Callable[[Form], Any]

# Each is answered by the method of `DataView` that has its name.
ABOUT_A_TABLE = ("preview", "analysis", "threshold", "download")
ABOUT_POINTS: dict[str, Answer] = {
    "points": answer_points,
    "points/paste": read_paste,
    "points/file": points_file,
}


class Reply(NamedTuple):
    """A response, as it travels from a worker."""

    content: bytes
    status: int = 200
    media_type: str = "application/json"


class Desk:
    """What one worker process works on: a table, if it has been sent one, and its results."""

    def __init__(self) -> None:
        self._pieces: list[bytes] = []
        self._view: DataView | None = None

    def receive(self, piece: bytes) -> None:
        self._pieces.append(piece)

    def open(self, name: str, most_bytes: int) -> None:
        """Take the pieces received as the table of that name, or as a second one beside it."""
        content, self._pieces = b"".join(self._pieces), []
        if self._view is None:
            self._view = DataView(name, content, most_bytes)
        else:
            self._view.add_second(name, content)

    def answer(self, job: str, body: bytes) -> Reply:
        return reply(ABOUT_POINTS.get(job) or getattr(self._view, job), body)


def to_form(body: bytes) -> Form:
    try:
        return Form(json.loads(body))
    except (ValueError, RecursionError):
        raise malformed("request") from None


def reply(answer: Answer, body: bytes) -> Reply:
    """`answer` returns data or a file's bytes."""
    try:
        result = answer(to_form(body))
    except InputError as error:
        return refusal(error)
    if isinstance(result, bytes):
        return Reply(result, media_type="application/octet-stream")
    return Reply(_encoded(result))


def refusal(error: InputError) -> Reply:
    status = 410 if isinstance(error, Gone) else 413 if isinstance(error, TooLarge) else 400
    return Reply(_encoded(problem(error)), status)


def _encoded(data: object) -> bytes:
    return json.dumps(data, allow_nan=False, separators=(",", ":")).encode()
