"""Where the calculator is served, who may use it, and how much one user may take."""

from __future__ import annotations

import re
import secrets
import socket
from dataclasses import dataclass
from urllib.parse import unquote, urlsplit

from rocline.errors import InputError, option

LOOPBACK = "127.0.0.1"
LOCAL_NAMES = frozenset({"localhost", LOOPBACK, "::1"})
SHARED_SECONDS = 120
_EVERY_ADDRESS = ("0.0.0.0", "::")
_TOKEN = re.compile(r"[\w.~-]{12,}", re.ASCII)
_URL = re.compile(r"https?://(\[[0-9a-f:.]+\]|[\w.-]+)(:\d{1,5})?(/[\w.~%@+/-]*)?", re.A | re.I)


@dataclass(frozen=True)
class Site:
    """Checked settings of a server. Make them with `to_site`."""

    host: str = LOOPBACK
    public_url: str = ""  # ends with a slash
    token: str = ""
    time_limit: float | None = None  # seconds for one job
    memory: int = 4_000_000_000  # bytes for all tables, of which one may take half

    @property
    def is_shared(self) -> bool:
        return self.host not in LOCAL_NAMES or bool(self.public_url)

    @property
    def prefix(self) -> str:
        """The public URL's path, such as "/tools/roc"; empty at the root."""
        return unquote(urlsplit(self.public_url).path).rstrip("/")

    def address(self, port: int) -> str:
        """Where users find the calculator."""
        host = socket.gethostname() if self.host in _EVERY_ADDRESS else self.host
        return self.public_url or f"http://{f'[{host}]' if ':' in host else host}:{port}/"


def to_site(
    *,
    host: str = LOOPBACK,
    public_url: str | None = None,
    token: str | None = None,
    public: bool = False,
    time_limit: float | None = None,
    memory: float = Site.memory / 1e9,
) -> Site:
    """A server that others can reach gets a token, unless it is `public`, and a time limit."""
    if public and token:
        raise InputError(f"Give either {option('public')} or {option('token')}, not both.")
    if token is not None and not _TOKEN.fullmatch(token):
        raise InputError(
            "An access token takes 12 or more letters, digits, dots or dashes. "
            f"Without {option('token')}, one is made up for you."
        )
    if not host:
        raise InputError(f"{option('host')} is empty. For every address, give 0.0.0.0.")
    site = Site(host.lower().strip("[]"), _checked_url(public_url) if public_url else "")
    if site.is_shared:
        token = "" if public else token or secrets.token_urlsafe(18)
        time_limit = time_limit or SHARED_SECONDS
    elif public:
        raise InputError(f"{option('public')} needs {option('host')} or {option('public_url')}.")
    return Site(site.host, site.public_url, token or "", time_limit, int(memory * 1e9))


def _checked_url(url: str) -> str:
    """The URL as a browser writes it, so that it can be compared with an Origin header."""
    if not _URL.fullmatch(url):
        raise InputError(
            f"{url!r} is not a public URL. Give the address that users type, with no query, as "
            f"in {option('public_url', 'https://example.org/roc/')}."
        )
    scheme, place, path, *_ = urlsplit(url)
    place = place.lower().removesuffix(":443" if scheme == "https" else ":80")
    return f"{scheme}://{place}{path.rstrip('/')}/"
