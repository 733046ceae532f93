"""`rocline serve`"""

from __future__ import annotations

import click


@click.command()
@click.option(
    "--port",
    type=click.IntRange(0, 65535),
    help="The port to listen on; by default a free one.",
)
@click.option("--no-browser", is_flag=True, help="Print the address without opening it.")
def serve(port: int | None, no_browser: bool) -> None:
    """Open the live calculator in a browser.

    It works offline, and only this computer can reach it. Stop it with Ctrl-C.
    """
    from rocline.app.web import server

    server.serve(port=port, open_browser=not no_browser)
