"""The calculator's routes."""

from __future__ import annotations

import json
import mimetypes
from collections.abc import Awaitable, Callable
from pathlib import Path, PureWindowsPath
from typing import Any

import anyio
from starlette.applications import Starlette
from starlette.middleware import Middleware
from starlette.requests import ClientDisconnect, Request
from starlette.responses import JSONResponse, Response
from starlette.routing import Mount, Route
from starlette.staticfiles import StaticFiles

from rocline.app.web import uploads as limits
from rocline.app.web.data import DataView
from rocline.app.web.forms import Form, malformed, problem
from rocline.app.web.guards import SameSiteOnly
from rocline.app.web.pasted import point_lists
from rocline.app.web.points import answer_points, points_figure
from rocline.app.web.uploads import Gone, TooLarge, Uploads, too_large
from rocline.errors import InputError
from rocline.examples import EXAMPLES
from rocline.io.limits import megabytes

LARGEST_FORM = 1_000_000  # bytes
_LONGEST_NAME = 200

Endpoint = Callable[[Request], Awaitable[Response]]


def create_app() -> Starlette:
    """The calculator as an ASGI application that answers only to local names."""
    # Windows may have these registered as plain text, which browsers refuse to use.
    mimetypes.add_type("text/javascript", ".js")
    mimetypes.add_type("text/css", ".css")
    uploads = Uploads()
    data = DataView(uploads)
    # Long jobs take turns on threads of their own, so typing and sliding never queue behind them.
    quick, long = anyio.CapacityLimiter(8), anyio.CapacityLimiter(3)
    posts = {
        "points": _answering(answer_points, quick),
        "points/columns": _answering(lambda form: point_lists(form.text("text")), quick),
        "points/figure": _answering(points_figure, long),
        "uploads": _receiving(uploads),
        "examples": _answering(data.example, quick),
        "preview": _answering(data.preview, long),
        "analysis": _answering(data.analysis, long),
        "threshold": _answering(data.threshold, quick),
        "download": _answering(data.download, long),
        "release": _answering(lambda form: uploads.release(form.text("upload")), quick),
    }
    return Starlette(
        routes=[
            Route("/api/setup", _setup),
            *(Route(f"/api/{path}", answer, methods=["POST"]) for path, answer in posts.items()),
            Mount("/", StaticFiles(directory=Path(__file__).with_name("static"), html=True)),
        ],
        middleware=[Middleware(SameSiteOnly)],
        exception_handlers={InputError: _refuse, ClientDisconnect: lambda *_: Response(None, 400)},
    )


def _answering(answer: Callable[[Form], Any], turns: anyio.CapacityLimiter) -> Endpoint:
    """An endpoint that gives a form to `answer` on a thread; it returns data or a file's bytes."""

    def respond(body: bytearray) -> Response:
        try:
            entries = json.loads(body)
        except (ValueError, RecursionError):
            raise malformed("request") from None
        reply = answer(Form(entries))
        if isinstance(reply, bytes):
            return Response(reply, media_type="application/octet-stream")
        return JSONResponse(reply)

    async def endpoint(request: Request) -> Response:
        body = bytearray()
        async for piece in request.stream():
            body += piece
            if len(body) > LARGEST_FORM:
                raise TooLarge(f"The fields hold more than {megabytes(LARGEST_FORM)} of text.")
        return await anyio.to_thread.run_sync(respond, body, limiter=turns)

    return endpoint


def _receiving(uploads: Uploads) -> Endpoint:
    async def endpoint(request: Request) -> Response:
        size = request.headers.get("content-length", "")
        if not size.isdecimal() or "transfer-encoding" in request.headers:
            raise InputError("An upload must state its length.")
        # The name is only ever shown: in the page, the command and the report.
        name = PureWindowsPath(request.query_params.get("name", "")).name[-_LONGEST_NAME:]
        upload = uploads.admit(name or "data.csv", int(size))
        try:
            upload.content = await request.body()
        except ClientDisconnect:
            uploads.release(upload.token)
            raise
        return JSONResponse({"upload": upload.token})

    return endpoint


async def _setup(_: Request) -> Response:
    examples = [
        {"key": key, "title": example.title, "credit": example.credit, "file": example.path.name}
        for key, example in EXAMPLES.items()
    ]
    return JSONResponse(
        {
            "examples": examples,
            "most_bytes": limits.LARGEST_UPLOAD,
            "most_text": megabytes(limits.LARGEST_UPLOAD),
            "too_large": str(too_large()),
        }
    )


async def _refuse(_: Request, error: Exception) -> Response:
    assert isinstance(error, InputError)
    status = 410 if isinstance(error, Gone) else 413 if isinstance(error, TooLarge) else 400
    return JSONResponse(problem(error), status)
