"""How an option is declared. Its flag, help, keyword, control and refusals follow from that."""

from __future__ import annotations

import dataclasses
import functools
import os
from collections.abc import Collection, Iterator, Mapping, Sequence
from dataclasses import dataclass
from typing import Any, Literal, Self, TypedDict, Unpack

from rocline.errors import InputError, option, refuse_unknown

Kind = Literal["column", "text", "number", "rate", "whole", "choice", "switch", "file"]

TWO_CLASSES = frozenset({"cases", "grades"})


class OptionTraits(TypedDict, total=False):
    """What any kind of option may state. `Option` explains each."""

    default: Any
    many: bool
    pair: bool
    flag: str
    metavar: str
    aliases: tuple[str, ...]
    shapes: Collection[str] | None
    selects: str
    needs: tuple[str, ...]
    excludes: tuple[str, ...]
    per_score: bool
    in_pieces: bool
    on_page: bool


@dataclass(frozen=True)
class Option:
    """One thing that a user can ask for, through any front end."""

    kind: Kind
    title: str  # the name of its control on the page
    help: str
    name: str = ""  # of its field and keyword
    heading: str = ""
    default: Any = None
    choices: tuple[str, ...] = ()  # for a file, the endings that it may have
    holds: Literal["labels", "numbers", "weights", "counts"] | None = None  # how a column is read
    many: bool = False  # it may be repeated, and is kept as a tuple
    pair: bool = False  # it takes two values
    flag: str = ""
    metavar: str = ""
    aliases: tuple[str, ...] = ()  # the library's keywords for it
    shapes: Collection[str] | None = TWO_CLASSES  # the analyses that it applies to; None for all
    selects: str = ""  # the shape of analysis that giving it asks for
    needs: tuple[str, ...] = ()  # it is refused without one of these options
    excludes: tuple[str, ...] = ()  # and with any of these
    per_score: bool = False  # "COL=VALUE" gives it to one score
    in_pieces: bool = False  # it applies to a file that is too large for memory, too
    on_page: bool = True

    def parse(self, given: Any) -> Any:
        """The value of the field, from typed text or from Python."""
        if not (self.many or self.pair):
            return self.parse_one(given)
        values = tuple(map(self.parse_one, items_of(given, self.name)))
        if self.pair and len(values) != 2:
            raise InputError(f"{option(self.name)} takes two values.")
        return values

    def parse_one(self, given: Any) -> Any:
        """One of its values."""
        if not isinstance(given, str) and getattr(given, "ndim", isinstance(given, list)):
            wanted = "the name of a column, not its values" if self.holds else "one value"
            raise InputError(f"{option(self.name)} takes {wanted}.")
        if self.kind == "switch":
            if given not in (True, False):
                raise InputError(f"{option(self.name)} is either True or False.")
            return bool(given)
        if self.kind in ("number", "rate", "whole"):
            return self._number(given)
        text = os.fspath(given) if isinstance(given, os.PathLike) else str(given)
        if self.kind == "choice" and (text := text.strip().lower()) not in self.choices:
            choices = ", ".join(self.choices)
            raise InputError(f"{option(self.name, repr(given))} is none of {choices}.")
        if self.kind == "file" and file_format(text) not in self.choices:
            endings = " or ".join(f".{ending}" for ending in self.choices)
            raise InputError(f"{option(self.name, repr(text))} must end in {endings}.")
        return text

    def _number(self, given: Any) -> float:
        from rocline.inputs import numbers, typed

        if isinstance(given, str):
            if self.many and self.kind == "number" and "," in given:
                raise InputError(
                    f"{option(self.name, repr(given))} may be one number or several. Repeat the "
                    "option for each, and write decimals with a point."
                )
            read = typed.typed_rate if self.kind == "rate" else typed.typed_number
            given = read(given, option(self.name))
        if self.kind == "whole":
            return numbers.to_whole(given, self.name, 0, 2**53)
        return numbers.to_number(given, self.name)


class Declared:
    """Base of frozen dataclasses whose fields are declared by the functions below."""

    @classmethod
    def options(cls) -> Mapping[str, Option]:
        """Each declaration, by name."""
        return _options_of(cls)  # type: ignore[arg-type]

    @classmethod
    def of(cls, **keywords: Any) -> Self:
        """From typed text or Python values. What is None or empty counts as not given."""
        return cls(**{declared.name: declared.parse(v) for declared, v in cls.named(keywords)})

    @classmethod
    def named(cls, keywords: Mapping[str, Any]) -> Iterator[tuple[Option, Any]]:
        """The option that each keyword stands for, with its value."""
        known, seen = cls.keywords(), set()
        refuse_unknown(keywords, known)
        for keyword, value in keywords.items():
            if value is None or (isinstance(value, tuple | list) and not value):
                continue
            if (declared := known[keyword]).name in seen:
                raise InputError(f"{option(declared.name)} is given twice, by two of its names.")
            seen.add(declared.name)
            yield declared, value

    @classmethod
    def keywords(cls) -> dict[str, Option]:
        """Every name by which Python or a message may call an option."""
        return {
            keyword: declared
            for declared in cls.options().values()
            for keyword in (*declared.aliases, declared.flag[2:].replace("-", "_"), declared.name)
        }

    def given(self) -> dict[str, Any]:
        """The options that differ from their defaults."""
        values = ((each, getattr(self, each.name)) for each in self.options().values())
        return {each.name: value for each, value in values if value != each.default}

    def refuse(self, names: Collection[str], reason: str) -> None:
        """Refuse any of these options that was given, since it would be ignored."""
        for name in self.given():
            if name in names:
                raise InputError(f"{option(name)} does not apply {reason}. Leave it out.")

    def refuse_clashes(self) -> None:
        """Refuse an option without what it `needs`, or with what it `excludes`."""
        given = self.given()
        for name in given:
            declared = self.options()[name]
            if declared.needs and given.keys().isdisjoint(declared.needs):
                raise InputError(
                    f"{option(name)} needs {' or '.join(map(option, declared.needs))}."
                )
            self.refuse(declared.excludes, f"with {option(name)}")


def items_of(given: Any, name: str) -> Sequence[Any]:
    """One value or several, as a sequence."""
    if isinstance(given, set | frozenset):
        raise InputError(f"{option(name)} takes a list: a set has no order.")
    if isinstance(given, Mapping):
        pairs = ((key, own) for key, own in given.items() if own is not None)
        return [f"{key}={item}" for key, own in pairs for item in items_of(own, name)]
    return [given] if isinstance(given, str) or not hasattr(given, "__iter__") else list(given)


def file_format(path: str) -> str:
    """The ending of a file's name, such as "png"."""
    return os.path.splitext(path)[1][1:].lower()


def column(
    title: str,
    text: str,
    holds: Literal["labels", "numbers", "weights", "counts"],
    **settings: Unpack[OptionTraits],
) -> Any:
    """The name of a column of the table."""
    return _field(Option("column", title, text, holds=holds, metavar="COL"), settings)


def words(title: str, text: str, **settings: Unpack[OptionTraits]) -> Any:
    """Any text."""
    return _field(Option("text", title, text, metavar="VALUE"), settings)


def number(title: str, text: str, **settings: Unpack[OptionTraits]) -> Any:
    """A number, with a decimal point or comma."""
    return _field(Option("number", title, text, metavar="X"), settings)


def rate(title: str, text: str, **settings: Unpack[OptionTraits]) -> Any:
    """0.9 or 90%."""
    return _field(Option("rate", title, text, metavar="RATE"), settings)


def whole(title: str, text: str, **settings: Unpack[OptionTraits]) -> Any:
    """A whole number, zero or more."""
    return _field(Option("whole", title, text, metavar="N"), settings)


def choice(title: str, text: str, choices: Sequence[str], **settings: Unpack[OptionTraits]) -> Any:
    """One of some words, in any letter case."""
    return _field(Option("choice", title, text, choices=tuple(choices), metavar="NAME"), settings)


def switch(title: str, text: str, **settings: Unpack[OptionTraits]) -> Any:
    """On or off."""
    return _field(Option("switch", title, text, default=False), settings)


def output(title: str, text: str, endings: Sequence[str]) -> Any:
    """A file to write, whose ending names its format."""
    return _field(
        Option("file", title, text, choices=tuple(endings), metavar="FILE"), {"on_page": False}
    )


def heading(title: str) -> Any:
    """Starts a group of options, in the help and on the page."""
    return dataclasses.field(
        default=None, init=False, repr=False, compare=False, metadata={"heading": title}
    )


def _field(declared: Option, settings: OptionTraits) -> Any:
    declared = dataclasses.replace(declared, **settings)
    if declared.many:
        declared = dataclasses.replace(declared, default=())
    return dataclasses.field(default=declared.default, metadata={"option": declared})


@functools.cache
def _options_of(declaring: Any) -> dict[str, Option]:
    options, under = {}, ""
    for field in dataclasses.fields(declaring):
        under = field.metadata.get("heading", under)
        if declared := field.metadata.get("option"):
            flag = "--" + (declared.flag or field.name).replace("_", "-")
            named = dataclasses.replace(declared, name=field.name, heading=under, flag=flag)
            options[field.name] = named
    return options
