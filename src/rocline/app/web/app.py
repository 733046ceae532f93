"""The calculator's routes."""

from __future__ import annotations

import contextlib
import functools
import mimetypes
from collections.abc import AsyncIterator, Awaitable, Callable
from pathlib import Path, PureWindowsPath

import anyio
from starlette.applications import Starlette
from starlette.middleware import Middleware
from starlette.requests import ClientDisconnect, Request
from starlette.responses import HTMLResponse, JSONResponse, Response
from starlette.routing import Mount, Route
from starlette.staticfiles import StaticFiles

from rocline.app.web import jobs, uploads
from rocline.app.web.data.choices import controls
from rocline.app.web.guards import Guard
from rocline.app.web.jobs import Desk, Reply
from rocline.app.web.pages import page
from rocline.app.web.site import Site
from rocline.app.web.uploads import TooLarge, too_large
from rocline.app.web.workers import Workers
from rocline.errors import InputError
from rocline.examples import EXAMPLES
from rocline.io.limits import megabytes
from rocline.plotting import palette

LARGEST_FORM = 1_000_000  # bytes
# Typed points take a few milliseconds, which is less than it costs to hand them to a worker.
_LARGEST_TYPED = 3_000
_PIECE = 2_000_000
_LONGEST_NAME = 200
_SWEEP_SECONDS = 60


def create_app(site: Site) -> Starlette:
    """The calculator as an ASGI application."""
    # Windows may have these registered as plain text, which browsers refuse to use.
    mimetypes.add_type("text/javascript", ".js")
    mimetypes.add_type("text/css", ".css")
    series = {"colours": palette.COLOURS, "dashes": palette.DASHES}
    api = _Api(Workers(site))
    posts: dict[str, Callable[[Request], Awaitable[Response]]] = {
        "uploads": api.upload,
        "examples": api.example,
        "release": api.release,
        **{job: functools.partial(api.about_points, job) for job in jobs.ABOUT_POINTS},
        **{job: functools.partial(api.about_a_table, job) for job in jobs.ABOUT_A_TABLE},
    }
    return Starlette(
        routes=[
            Route(
                "/",
                HTMLResponse(page("index.html", public_url=site.public_url, series=series)),
                methods=["GET"],
            ),
            Route("/api/setup", _setup),
            *(Route(f"/api/{path}", answer, methods=["POST"]) for path, answer in posts.items()),
            Mount("/", StaticFiles(directory=Path(__file__).with_name("static"))),
        ],
        middleware=[Middleware(Guard, site)],
        exception_handlers={InputError: _refuse, ClientDisconnect: lambda *_: Response(None, 400)},
        lifespan=api.lifespan,
    )


class _Api:
    def __init__(self, workers: Workers) -> None:
        self._workers = workers

    @contextlib.asynccontextmanager
    async def lifespan(self, _: Starlette) -> AsyncIterator[None]:
        async def tend() -> None:
            async with self._workers.lent():
                pass  # the first worker is slow to start, so it does so before anyone waits
            while True:
                await anyio.sleep(_SWEEP_SECONDS)
                self._workers.make_room()

        async with anyio.create_task_group() as tasks:
            tasks.start_soon(tend)
            yield
            tasks.cancel_scope.cancel()
        self._workers.release_all()

    async def about_points(self, job: str, request: Request) -> Response:
        body = await _form_bytes(request)
        if job == "points" and len(body) <= _LARGEST_TYPED:
            return _response(jobs.reply(jobs.ABOUT_POINTS[job], body))
        async with self._workers.lent() as worker:
            return _response(await self._workers.run(worker, Desk.answer, job, body))

    async def about_a_table(self, job: str, request: Request) -> Response:
        body = await _form_bytes(request)
        worker = self._workers.find(jobs.to_form(body).text("upload"))
        return _response(await self._workers.run(worker, Desk.answer, job, body))

    async def upload(self, request: Request) -> Response:
        size = request.headers.get("content-length", "")
        if not size.isdecimal() or "transfer-encoding" in request.headers:
            raise InputError("An upload must state its length.")
        if int(size) > uploads.LARGEST_UPLOAD:
            raise too_large()
        # The name is only ever shown: in the page, the command and the report.
        name = PureWindowsPath(request.query_params.get("name", "")).name[-_LONGEST_NAME:]
        return await self._hold(name or "data.csv", request.stream(), request.headers.get("beside"))

    async def example(self, request: Request) -> Response:
        path = EXAMPLES[jobs.to_form(await _form_bytes(request)).choice("key", EXAMPLES)].path

        async def content() -> AsyncIterator[bytes]:
            yield path.read_bytes()

        return await self._hold(path.name, content())

    async def release(self, request: Request) -> Response:
        self._workers.release(jobs.to_form(await _form_bytes(request)).text("upload"))
        return JSONResponse(None)

    async def _hold(
        self, name: str, content: AsyncIterator[bytes], beside: str | None = None
    ) -> Response:
        """Pass a table to a new worker, or to that of the one it goes `beside`; never to disk."""
        workers, piece = self._workers, bytearray()
        worker = await workers.start() if beside is None else workers.find(beside)
        try:
            async for more in content:
                piece += more
                if len(piece) >= _PIECE:
                    await workers.run(worker, Desk.receive, piece)
                    piece.clear()
            await workers.run(worker, Desk.receive, piece)
            await workers.run(worker, Desk.open, name, worker.most_bytes)
        except BaseException:
            workers.release(worker.token)
            raise
        return JSONResponse({"upload": worker.token})


async def _form_bytes(request: Request) -> bytes:
    body = bytearray()
    async for piece in request.stream():
        body += piece
        if len(body) > LARGEST_FORM:
            raise TooLarge(f"The fields hold more than {megabytes(LARGEST_FORM)} of text.")
    return bytes(body)


def _response(reply: Reply) -> Response:
    return Response(reply.content, reply.status, media_type=reply.media_type)


async def _setup(_: Request) -> Response:
    examples = [
        {"key": key, "title": example.title, "credit": example.credit, "file": example.path.name}
        for key, example in EXAMPLES.items()
    ]
    return JSONResponse(
        {
            "examples": examples,
            "controls": controls(),
            "most_bytes": uploads.LARGEST_UPLOAD,
            "most_text": megabytes(uploads.LARGEST_UPLOAD),
            "too_large": str(too_large()),
        }
    )


async def _refuse(_: Request, error: Exception) -> Response:
    assert isinstance(error, InputError)
    return _response(jobs.refusal(error))
