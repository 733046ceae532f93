"""`rocline serve`"""

from __future__ import annotations

from typing import Any

import click

_POSITIVE = click.FloatRange(0, 1e9, min_open=True)


@click.command()
@click.option(
    "--port",
    type=click.IntRange(0, 65535),
    help="The port to listen on; by default 8642, or a free one.",
)
@click.option("--no-browser", is_flag=True, help="Print the address without opening it.")
@click.option(
    "--host", help="The address to listen on: 127.0.0.1 by default, or 0.0.0.0 for the network."
)
@click.option(
    "--public-url",
    metavar="URL",
    help="The address that users type to reach a proxy, such as https://example.org/roc/.",
)
@click.option(
    "--token",
    envvar="ROCLINE_TOKEN",
    show_envvar=True,
    help="The access token. A shared calculator makes one up if none is given.",
)
@click.option("--public", is_flag=True, help="Let in anyone who can reach it, with no token.")
@click.option(
    "--time-limit",
    metavar="SECONDS",
    type=_POSITIVE,
    help="Stop a job that takes longer; 120 by default when shared.",
)
@click.option(
    "--memory",
    metavar="GB",
    type=_POSITIVE,
    help="The memory for all open tables, 4 by default. One table may take half.",
)
def serve(port: int | None, no_browser: bool, **settings: Any) -> None:
    """Open the live calculator in a browser, or share it with a class or a lab.

    It works offline. Without --host or --public-url, only this computer can reach it. Stop it
    with Ctrl-C.

    \b
    rocline serve --host 0.0.0.0
    rocline serve --public-url https://example.org/roc/
    """
    from rocline.app.web import server
    from rocline.app.web.site import to_site

    site = to_site(**{name: value for name, value in settings.items() if value is not None})
    server.serve(site, port=port, open_browser=not no_browser)
