"""`rocline example`"""

from __future__ import annotations

from pathlib import Path

import click

from rocline.errors import InputError
from rocline.examples import EXAMPLES


@click.command()
@click.argument("name", type=click.Choice(list(EXAMPLES)))
def example(name: str) -> None:
    """Save an example data set in the current folder.

    \b
    rocline example breast-cancer
    rocline analyze breast-cancer.csv --score radius
    """
    from rocline.io.writing.files import write_bytes

    chosen = EXAMPLES[name]
    path, content = Path(chosen.path.name), chosen.path.read_bytes()
    if path.exists() and path.read_bytes() != content:
        raise InputError(f"There is already another {path} here. Move it, or use another folder.")
    write_bytes(path, content)
    click.echo(f"Saved {path}. {chosen.title}. {chosen.credit}.", err=True)
