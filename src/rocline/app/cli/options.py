"""Options under headings, and what else several commands share."""

from __future__ import annotations

import itertools
from collections.abc import Iterable, Mapping
from typing import Any

import click

from rocline.app.declaring import Declared
from rocline.app.document import json_parts

_PARTS_AT_ONCE = 1 << 16
ALTERNATIVE = click.Choice(["two-sided", "greater", "less"], case_sensitive=False)


class Flag(click.Option):
    """An option, declared as "--name METAVAR" and its help."""

    heading = "Other"

    def __init__(self, declaration: str, text: str, *, to: str = "", **settings: Any) -> None:
        name, _, metavar = declaration.partition(" ")
        settings.setdefault("is_flag", not metavar or None)
        names = [name, to] if to else [name]
        super().__init__(names, metavar=metavar or None, help=text, **settings)


class SectionedCommand(click.Command):
    """A command whose help lists its options by heading."""

    def format_options(self, ctx: click.Context, formatter: click.HelpFormatter) -> None:
        sections: dict[str, list[tuple[str, str]]] = {}
        for parameter in self.get_params(ctx):
            if record := parameter.get_help_record(ctx):
                sections.setdefault(getattr(parameter, "heading", Flag.heading), []).append(record)
        for heading, records in sections.items():
            with formatter.section(heading):
                formatter.write_dl(records)


def under(heading: str, *flags: Flag) -> list[Flag]:
    """The flags, to be listed under `heading`."""
    for flag in flags:
        flag.heading = heading
    return list(flags)


def flags_of(declaring: type[Declared]) -> list[Flag]:
    """A flag for each declared option. It passes on what was typed, for the option to parse."""
    return [
        flag
        for each in declaring.options().values()
        for flag in under(
            each.heading,
            Flag(
                f"{each.flag} {each.metavar}".strip(),
                each.help,
                to=each.name,
                multiple=each.many or each.per_score,
                nargs=2 if each.pair else 1,
            ),
        )
    ]


def rate(text: str) -> float:
    """0.9 or 90%. The range is checked where the rate is used."""
    from rocline.inputs.typed import typed_rate

    return typed_rate(str(text), "The rate")


def print_json(document: Mapping[str, Any]) -> None:
    parts = json_parts(document)
    while text := "".join(itertools.islice(parts, _PARTS_AT_ONCE)):
        click.echo(text, nl=False)
    click.echo()


def announce(paths: Iterable[str]) -> None:
    for path in paths:
        click.echo(f"Saved {click.format_filename(path)}", err=True)


JSON = Flag("--json", "Print one JSON document in place of the summary.", to="as_json")
