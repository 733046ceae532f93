"""Print a result, and save the files that were asked for."""

from __future__ import annotations

from collections.abc import Iterable, Mapping
from pathlib import Path
from typing import Any

import click

from rocline.app.document import json_text
from rocline.io.writing.files import check_outputs, write_bytes


def file_format(path: Path) -> str:
    return path.suffix[1:].lower()


def require_writable(paths: Iterable[Path | None], inputs: Iterable[str | int] = ()) -> None:
    check_outputs(filter(None, paths), inputs)


def save(files: Mapping[Path, bytes]) -> None:
    """Write files only once all are made, so that a late refusal leaves none behind."""
    for path, content in files.items():
        write_bytes(path, content)


def print_json(document: Mapping[str, Any]) -> None:
    click.echo(json_text(document))


def announce(files: Iterable[Path | str]) -> None:
    for path in files:
        click.echo(f"Saved {click.format_filename(path)}", err=True)
