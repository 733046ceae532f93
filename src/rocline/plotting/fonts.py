"""Find a font on this system for the letters that matplotlib's own lacks, such as Chinese."""

from __future__ import annotations

import contextlib
import functools

from matplotlib import font_manager
from matplotlib.artist import Artist
from matplotlib.text import Text


def cover_letters(artist: Artist) -> bool:
    """Give each text that needs it a second font. Returns whether any has one."""
    borrowed = False
    for text in artist.findobj(Text):
        if not text.get_text().isascii():
            own = font_manager.findfont(text.get_fontproperties())
            found = (_family_with(letter, own) for letter in text.get_text() if letter > "\x7f")
            if families := list(filter(None, found)):
                text.set_fontfamily(list(dict.fromkeys([*text.get_fontfamily(), *families])))
                borrowed = True
    return borrowed


@functools.lru_cache(4096)
def _family_with(letter: str, own: str) -> str | None:
    if not letter.isprintable() or _has(own, letter):
        return None
    fonts = [font for font in font_manager.fontManager.ttflist if "Last Resort" not in font.name]
    fonts.sort(key=lambda font: ("Sans" not in font.name, "Mono" in font.name, font.name))
    return next((font.name for font in fonts if _has(font.fname, letter)), None)


def _has(path: str, letter: str) -> bool:
    with contextlib.suppress(OSError, RuntimeError):  # FreeType cannot scale some fonts
        return bool(font_manager.get_font(path).get_char_index(ord(letter)))
    return False
