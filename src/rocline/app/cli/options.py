"""Options under headings, and the types that several commands share."""

from __future__ import annotations

from collections.abc import Callable
from pathlib import Path
from typing import Any

import click

from rocline.app.declaring import Declared

ALTERNATIVE = click.Choice(["two-sided", "greater", "less"], case_sensitive=False)
FIGURE_KINDS = ("roc", "pr", "det", "gains", "threshold")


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


def under(heading: str, *flags: Flag) -> list[click.Parameter]:
    """The flags, to be listed under `heading`."""
    for flag in flags:
        flag.heading = heading
    return list(flags)


def flags_of(declaring: type[Declared]) -> list[click.Parameter]:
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


def output_file(*formats: str) -> Callable[[str], Path]:
    """The type of a file to write, whose ending names its format."""

    def path(text: str) -> Path:
        if Path(text).suffix[1:].lower() not in formats:
            endings = " or ".join(f".{ending}" for ending in formats)
            raise click.BadParameter(f"{text!r} must end in {endings}.")
        return Path(text)

    return path


JSON = Flag("--json", "Print one JSON document in place of the summary.", to="as_json")
PLOT = Flag(
    "--plot FILE", "Save a figure: .png, .svg or .pdf.", type=output_file("png", "svg", "pdf")
)
LOG_FPR = Flag("--log-fpr", "Draw the false positive rate on a log axis.")
