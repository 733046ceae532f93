"""Open a port and run the calculator on it."""

from __future__ import annotations

import contextlib
import errno
import socket
import sys
import threading
import webbrowser

import uvicorn

from rocline.app.web.app import create_app
from rocline.app.web.site import LOOPBACK, Site
from rocline.errors import InputError, option

# Links to scenarios hold the port, so the same one is taken whenever it is free.
USUAL_PORT = 8642


def serve(site: Site | None = None, *, port: int | None = None, open_browser: bool = True) -> None:
    """Run the calculator until Ctrl-C."""
    site = site or Site()
    # A proxy, and other people's links, count on the port.
    with listen(USUAL_PORT if port is None and site.is_shared else port, site.host) as listener:
        port = listener.getsockname()[1]
        address = site.address(port) + f"?token={site.token}" * bool(site.token)
        print(f"The calculator is at {address} (Ctrl-C stops it)", file=sys.stderr, flush=True)
        if site.is_shared:
            print(_terms(site, port), file=sys.stderr, flush=True)
        elif open_browser:
            # A text-mode browser does not return until it is closed.
            threading.Thread(target=webbrowser.open, args=[address], daemon=True).start()
        with contextlib.suppress(KeyboardInterrupt):
            create_server(site).run([listener])


def _terms(site: Site, port: int) -> str:
    who = "Anyone with that link" if site.token else "Anyone who can reach it"
    terms = f"It listens on {site.host}, port {port}. {who} may use it."
    if not site.public_url.startswith("https:"):
        terms += " Without an HTTPS proxy, tables cross the network unencrypted."
    return terms


def create_server(site: Site) -> uvicorn.Server:
    """A quiet server for the calculator."""
    return uvicorn.Server(
        uvicorn.Config(
            create_app(site),
            log_level="warning",
            ws="none",
            proxy_headers=False,
            timeout_keep_alive=120,
            timeout_graceful_shutdown=2,
        )
    )


def listen(port: int | None, host: str = LOOPBACK) -> socket.socket:
    """A socket that accepts connections. Without `port`, on the usual one or else any free one."""
    if port is not None and not 0 <= port <= 65535:
        raise InputError(f"There is no port {port}. Choose one from 1 to 65535.")
    family = socket.AF_INET6 if ":" in host else socket.AF_INET
    try:
        listener = socket.create_server((host, USUAL_PORT if port is None else port), family=family)
    except OSError as error:
        if error.errno != errno.EADDRINUSE:
            cause = str(error.strerror).partition(" (")[0]
            raise InputError(
                f"Cannot listen on {host}, port {port or USUAL_PORT}: {cause}. Give an address of "
                f"this computer with {option('host')}, or another port with {option('port')}."
            ) from None
        if port is None:
            return listen(0, host)
        raise InputError(
            f"Port {port} is in use, perhaps by another calculator. Stop that program, or choose "
            f"another port, as in {option('port', str(port % 65535 + 1))}."
        ) from None
    # Otherwise each small reply waits some 40 ms for the browser to acknowledge its headers.
    listener.setsockopt(socket.IPPROTO_TCP, socket.TCP_NODELAY, 1)
    return listener
