"""The limits of a table that a page sends, and the refusals that they lead to."""

from __future__ import annotations

from rocline.errors import InputError
from rocline.io.limits import megabytes

LARGEST_UPLOAD = 250_000_000  # bytes, also once unpacked
_ELSEWHERE = "The command “rocline analyze” has no such limit."


class TooLarge(InputError):
    """There is no room or time for this."""


class Gone(InputError):
    """The table is not held; the page can send it again."""

    def __init__(self) -> None:
        super().__init__("The calculator no longer holds this table. Open it again.")


def too_large() -> TooLarge:
    return TooLarge(f"The calculator takes files up to {megabytes(LARGEST_UPLOAD)}. {_ELSEWHERE}")


def require_room(size: int, most_bytes: int) -> None:
    if size > most_bytes:
        raise TooLarge(
            f"This needs more than the {megabytes(most_bytes)} of memory that a table may take "
            f"here. Use fewer rows or scores. {_ELSEWHERE}"
        )


def require_time(seconds: float, most_seconds: float | None) -> None:
    if most_seconds and seconds > most_seconds:
        raise TooLarge(
            f"This was stopped after the {most_seconds:g} seconds that one job may take here. "
            f"Use fewer rows or scores. {_ELSEWHERE}"
        )
