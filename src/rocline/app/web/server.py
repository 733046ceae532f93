"""Open a port and run the calculator on it."""

from __future__ import annotations

import contextlib
import errno
import os
import socket
import sys
import threading
import webbrowser

import uvicorn

from rocline.app.web.app import create_app
from rocline.errors import InputError, option

# Links to scenarios hold the port, so the same one is taken whenever it is free.
USUAL_PORT = 8642
_LOOPBACK = "127.0.0.1"


def serve(*, port: int | None = None, open_browser: bool = True) -> None:
    """Run the calculator until Ctrl-C. Without `port`, take the usual one or else any free one."""
    with listen(port) as listener:
        address = address_of(listener)
        print(f"The calculator is at {address} (Ctrl-C stops it)", file=sys.stderr, flush=True)
        if open_browser:
            # A text-mode browser does not return until it is closed.
            threading.Thread(target=webbrowser.open, args=[address], daemon=True).start()
        with contextlib.suppress(KeyboardInterrupt):
            create_server().run([listener])


def create_server() -> uvicorn.Server:
    """A quiet server for the calculator."""
    return uvicorn.Server(
        uvicorn.Config(
            create_app(),
            log_level="warning",
            ws="none",
            proxy_headers=False,
            timeout_keep_alive=120,
            timeout_graceful_shutdown=2,
        )
    )


def listen(port: int | None) -> socket.socket:
    """A socket that already accepts connections."""
    if port is not None and not 0 <= port <= 65535:
        raise InputError(f"There is no port {port}. Choose one from 1 to 65535.")
    try:
        listener = socket.create_server((_LOOPBACK, USUAL_PORT if port is None else port))
    except OSError as error:
        if error.errno != errno.EADDRINUSE:
            raise InputError(
                f"Cannot listen on port {port or USUAL_PORT}: {os.strerror(error.errno or 0)}. "
                f"Choose another with {option('port')}."
            ) from None
        if port is None:
            return listen(0)
        raise InputError(
            f"Port {port} is in use, perhaps by another calculator. Stop that program, or choose "
            f"another port, as in {option('port', str(port % 65535 + 1))}."
        ) from None
    # Otherwise each small reply waits some 40 ms for the browser to acknowledge its headers.
    listener.setsockopt(socket.IPPROTO_TCP, socket.TCP_NODELAY, 1)
    return listener


def address_of(listener: socket.socket) -> str:
    """Where a browser on this machine finds the calculator."""
    host, port = listener.getsockname()
    return f"http://{host}:{port}/"
