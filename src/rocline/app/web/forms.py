"""Read what the page sends, and say what is wrong with it in the page's own words."""

from __future__ import annotations

import ast
import contextlib
import re
from collections.abc import Collection, Iterator
from typing import Any, NamedTuple, TypeVar

from rocline.app.declaring import items_of
from rocline.app.options import declared_as
from rocline.errors import InputError
from rocline.inputs.points import one_rate

T = TypeVar("T")

_FLAG = re.compile(r"(?<!\S)--([a-z][a-z-]*)(?:=(\S*\w))?")


class Remedy(NamedTuple):
    """A button beside a problem, and the values that it gives to fields."""

    label: str
    changes: dict[str, Any]


class FieldError(InputError):
    """Bad input that the page shows beside one of its fields."""

    field = ""
    remedies: tuple[Remedy, ...] = ()

    @classmethod
    def at(cls, field: str, message: str, *remedies: Remedy) -> FieldError:
        error = cls(message)
        error.field, error.remedies = field, remedies
        return error


@contextlib.contextmanager
def blaming(field: str) -> Iterator[None]:
    """Attach any bad input inside the block to `field`."""
    try:
        yield
    except FieldError:
        raise
    except InputError as error:
        raise FieldError.at(field, error.marked) from None


def problem(error: InputError) -> dict[str, Any]:
    """An error as the page shows it: options go by the names of their controls."""

    def control(name: str, value: str) -> str:
        declared = declared_as(name)
        title = declared.title if declared else name.replace("_", " ").capitalize()
        setting = _setting(value)
        shown = f"“{title}: {', '.join(setting)}”" if isinstance(setting, list) else f"“{title}”"
        if declared and declared.on_page:
            verb = "Go to" if setting is None else "Turn on" if setting is True else "Use"
            offered[shown] = Remedy(f"{verb} {shown}", {declared.name: setting})
        return shown

    offered: dict[str, Remedy] = {}
    placed = error if isinstance(error, FieldError) else FieldError("")
    message = error.spelled(control)
    remedies = placed.remedies or (() if placed.field else offered.values())
    return {"field": placed.field, "message": message, "remedies": [r._asdict() for r in remedies]}


def in_page_words(text: str) -> str:
    """A help text or a note, with each flag of the command spelled as its control."""

    def control(flag: re.Match[str]) -> str:
        declared = declared_as(flag[1].replace("-", "_"))
        return f"“{': '.join(filter(None, (declared.title, flag[2])))}”" if declared else flag[0]

    return _FLAG.sub(control, text)


def _setting(value: str) -> list[str] | bool | None:
    """What a message suggests for an option, as a control holds it."""
    with contextlib.suppress(ValueError, SyntaxError):
        setting = ast.literal_eval(value)
        return True if setting is True else [str(item) for item in items_of(setting, "")]
    return None


class Form:
    """A JSON object from the page. An absent entry reads as empty."""

    def __init__(self, entries: Any) -> None:
        if not isinstance(entries, dict):
            raise malformed("request")
        self._entries = entries

    def text(self, name: str) -> str:
        return self._entry(name, "")

    def choice(self, name: str, choices: Collection[str]) -> str:
        if self.text(name) not in choices:
            raise malformed(name)
        return self.text(name)

    def flag(self, name: str) -> bool:
        return self._entry(name, False)

    def whole(self, name: str) -> int:
        return self._entry(name, 0)

    def texts(self, name: str) -> tuple[str, ...]:
        if isinstance(self._entries.get(name), str):
            return (self.text(name),)
        return tuple(Form({name: item}).text(name) for item in self._entry(name, list[Any]()))

    def part(self, name: str) -> Form:
        return Form(self._entries.get(name, {}))

    def parts(self, name: str) -> list[Form]:
        return [Form(item) for item in self._entry(name, list[Any]())]

    def rate(self, name: str, title: str, *, percent: bool = False) -> float | None:
        """One typed rate, such as 0.12 or 12%; None if the field is empty."""
        text = self.text(name).strip()
        if not text:
            return None
        with blaming(name):
            return one_rate(text, title, percent=percent)

    def prevalence(self, *, percent: bool = False) -> float | None:
        """The typed share of positives, if there is one."""
        rate = self.rate("prevalence", "Prevalence", percent=percent)
        if rate in (0, 1):
            raise FieldError.at("prevalence", "Prevalence must lie between 0 and 100%, as in 10%.")
        return rate

    def _entry(self, name: str, empty: T) -> T:
        value = self._entries.get(name, empty)
        if type(value) is not type(empty):
            raise malformed(name)
        return value


def malformed(name: str) -> InputError:
    return InputError(f"The page sent a malformed {name}. Reload it.")
