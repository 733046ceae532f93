"""Let in only the calculator's own page and its own users, directly or through a proxy."""

from __future__ import annotations

import hashlib
import re
import secrets
from urllib.parse import urlsplit

from starlette.datastructures import MutableHeaders
from starlette.requests import Request
from starlette.responses import (
    HTMLResponse,
    JSONResponse,
    PlainTextResponse,
    RedirectResponse,
    Response,
)
from starlette.types import ASGIApp, Message, Receive, Scope, Send

from rocline.app.web.pages import page
from rocline.app.web.site import LOCAL_NAMES, Site

_HOST = re.compile(r"(?:\[([0-9a-f:.]+)\]|([^:\[\]]+))(?::\d+)?")
_HEADERS = {
    "Content-Security-Policy": (
        "default-src 'self'; img-src 'self' blob:; "
        "base-uri 'none'; form-action 'self'; frame-ancestors 'none'"
    ),
    "Cross-Origin-Resource-Policy": "same-origin",
    "Referrer-Policy": "same-origin",
    "X-Content-Type-Options": "nosniff",
    "Cache-Control": "no-store",
}
_REMEMBERED = 30 * 24 * 3600  # seconds
_FOREIGN = (
    "The calculator answers only its own page. Open the address that it printed. Behind a proxy, "
    "start it with “rocline serve --public-url” and the address that users type."
)
_SIGNED_OUT = "The calculator needs its access token again. Reload the page."


class Guard:
    """Takes the public prefix off a path, and refuses other sites and users without the token."""

    def __init__(self, app: ASGIApp, site: Site) -> None:
        self._app, self._site, self._public = app, site, urlsplit(site.public_url)
        # Cookies ignore ports, so two calculators on one computer need different names.
        self._cookie = f"rocline-{hashlib.sha256(site.token.encode()).hexdigest()[:4]}"

    async def __call__(self, scope: Scope, receive: Receive, send: Send) -> None:
        async def send_with_headers(message: Message) -> None:
            if message["type"] == "http.response.start":
                MutableHeaders(scope=message).update(_HEADERS)
            await send(message)

        app = self._app
        if scope["type"] == "http":
            # Some proxies pass the prefix on, and others take it off.
            if f"{scope['path']}/".startswith(f"{self._site.prefix}/"):
                scope = {**scope, "path": scope["path"].removeprefix(self._site.prefix)}
            app = self._intercept(Request(scope)) or app
        await app(scope, receive, send_with_headers)

    def _intercept(self, request: Request) -> Response | None:
        path = request.scope["path"]
        if not self._is_own(request):
            if path.startswith("/api/"):
                return JSONResponse({"message": _FOREIGN}, 403)
            return PlainTextResponse(_FOREIGN, 403)
        if not path:
            query = request.scope["query_string"].decode("latin-1")
            return RedirectResponse(f"{self._public.path}?{query}".rstrip("?"))
        if not self._site.token:
            return None
        offered = request.query_params.get("token")
        if path == "/" and offered is not None and self._is_token(offered.strip()):
            return self._welcome()
        if self._is_token(request.cookies.get(self._cookie, "")):
            return None
        if path == "/":
            return HTMLResponse(page("sign-in.html", refused=offered is not None), 401)
        is_style = path.startswith("/css/") and ".." not in path
        if is_style or path == "/favicon.svg":  # the sign-in page needs these
            return None
        return JSONResponse({"message": _SIGNED_OUT}, 401)

    def _is_own(self, request: Request) -> bool:
        """Neither a foreign Host (DNS rebinding) nor Origin (another site's script or form)."""
        host = request.headers.get("host", "").lower()
        match = _HOST.fullmatch(host)
        if match is None:
            return False
        # On the network a computer has many names, and it is the token that keeps others out.
        names = {*LOCAL_NAMES, self._public.hostname}
        if self._site.host in LOCAL_NAMES and (match[1] or match[2]) not in names:
            return False
        own = (
            f"http://{host}",
            f"https://{host}",
            f"{self._public.scheme}://{self._public.netloc}",
        )
        return all(origin.lower() in own for origin in request.headers.getlist("origin"))

    def _is_token(self, offered: str) -> bool:
        return secrets.compare_digest(offered.encode(errors="replace"), self._site.token.encode())

    def _welcome(self) -> Response:
        """Move the token to a cookie, so that it is in no link that the user copies."""
        response = RedirectResponse("./", 303)
        response.set_cookie(
            self._cookie,
            self._site.token,
            _REMEMBERED,
            path=None,  # the folder that the browser asked for, whatever a proxy made of it
            secure=self._public.scheme == "https",
            httponly=True,
        )
        return response
