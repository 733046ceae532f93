"""The calculator's HTML: a frame, a file for each view, and the page that asks for the token."""

from __future__ import annotations

import jinja2

_TEMPLATES = jinja2.Environment(
    loader=jinja2.PackageLoader(__name__, ""), autoescape=True, undefined=jinja2.StrictUndefined
)


def page(name: str, **values: object) -> str:
    return _TEMPLATES.get_template(name).render(values)
