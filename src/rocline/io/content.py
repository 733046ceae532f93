"""The bytes of a file or an upload, unpacked and cut at line ends."""

from __future__ import annotations

import codecs
import contextlib
import io
import itertools
import os
from collections.abc import Callable, Generator, Iterator
from pathlib import Path
from typing import IO, Any

from rocline.errors import InputError, option
from rocline.io.limits import LONGEST_ROW, megabytes

FIRST_PIECE = 1 << 18
PIECE = 1 << 23
# Unpacking reads ahead, so the end of the file is not yet the end of its text.
_ALMOST_ALL = 0.999
_BYTE_ORDER_MARK = b"\xef\xbb\xbf"


class Content:
    """Bytes that can be read any number of times."""

    def __init__(self, data: Path | bytes, most_bytes: int | None, encoding: str | None) -> None:
        self.encoding = encoding
        self._faults: tuple[Any, ...] = (OSError, EOFError)
        self.most_bytes = most_bytes
        self.stored = data if isinstance(data, bytes) else _stored(data)
        with self.opened() as file:
            self.start = file.read(32)
            self.size = file.seek(0, os.SEEK_END)

    @contextlib.contextmanager
    def opened(self) -> Iterator[IO[bytes]]:
        stored = self.stored
        try:
            with io.BytesIO(stored) if isinstance(stored, bytes) else stored.open("rb") as file:
                yield file
        except self._faults as error:
            cause = getattr(error, "strerror", None) or f"it is damaged or cut short ({error})"
            raise InputError(f"The file cannot be read: {cause}.") from None

    def unpacked_start(self) -> bytes:
        """Enough of the start to tell the format, unpacked and in UTF-8 if it is other text."""
        with self.opened() as file:
            start = self._unpacked(file).read(FIRST_PIECE)
        return _transcoder(self.encoding)(start, False).removeprefix(_BYTE_ORDER_MARK)

    def _unpacked(self, file: IO[bytes]) -> IO[bytes]:
        if not self.start.startswith(b"\x1f\x8b"):
            return file
        from isal import igzip, isal_zlib

        self._faults = (OSError, EOFError, isal_zlib.error)
        return igzip.IGzipFile(fileobj=_Unhurried(file))  # type: ignore[no-untyped-call, return-value]

    def pieces(self) -> Generator[tuple[bytes, float], None, None]:
        """Whole lines, each ending in a bare line feed, and the share of the file read so far.

        After the first two, each is read and unpacked while the one before it is being parsed.
        """
        with contextlib.closing(self._pieces()) as pieces:
            yield from itertools.islice(pieces, 2)
            if (piece := next(pieces, None)) is None:
                return
            from concurrent.futures import ThreadPoolExecutor

            with ThreadPoolExecutor(1) as reader:
                while piece is not None:
                    coming = reader.submit(next, pieces, None)
                    yield piece
                    piece = coming.result()

    def _pieces(self) -> Generator[tuple[bytes, float], None, None]:
        with self.opened() as file:
            stream = self._unpacked(file)
            as_utf8 = _transcoder(self.encoding)
            size, n_read, rest, mark = FIRST_PIECE, 0, b"", _BYTE_ORDER_MARK
            while True:
                stored = stream.read(size)
                n_read += len(stored)
                if self.most_bytes is not None and n_read > self.most_bytes:
                    raise too_large(self.most_bytes)
                more = as_utf8(stored, len(stored) < size).removeprefix(mark)
                if len(stored) < size:
                    break
                # A final carriage return may be the first half of a line end.
                end = more.rfind(b"\n") + 1
                end = max(end, more.rfind(b"\r", end, -1) + 1)
                if end:
                    piece, rest = rest + memoryview(more)[:end], more[end:]
                    yield _with_line_feeds(piece), min(file.tell() / self.size, _ALMOST_ALL)
                elif len(rest := rest + more) > LONGEST_ROW:
                    raise InputError(
                        f"A line is longer than the limit of {megabytes(LONGEST_ROW)}. "
                        "Save the table with one row on each line."
                    )
                size, mark = PIECE, b""
            # Even a file that ends where a piece does has a last piece.
            yield _with_line_feeds(rest + more), 1.0


class _Unhurried(io.RawIOBase):
    """Keeps an unpacker from reading far ahead, so that a file's position tells the share read."""

    def __init__(self, file: IO[bytes]) -> None:
        self._file = file

    def readinto(self, buffer: Any) -> int:
        stored = self._file.read(min(len(buffer), max(self._file.tell() // 32, 256)))
        buffer[: len(stored)] = stored
        return len(stored)


def decoded(piece: bytes, lines_before: int) -> str:
    try:
        return piece.decode()
    except UnicodeDecodeError as error:
        line = lines_before + piece.count(b"\n", 0, error.start) + 1
        raise InputError(
            f'The file is not UTF-8 text (see line {line}). Save it as "CSV UTF-8", or name its '
            f"encoding, as in {option('encoding', repr('cp1252'))} for Western Windows or "
            f"{option('encoding', repr('utf-16'))} for Excel's Unicode text."
        ) from None


def _transcoder(encoding: str | None) -> Callable[[bytes, bool], bytes]:
    """Turns each stretch of a file into UTF-8, given whether it is the last."""
    if encoding is None:
        return lambda stored, _: stored
    decoder = codecs.getincrementaldecoder(encoding)()

    def as_utf8(stored: bytes, is_last: bool) -> bytes:
        try:
            return decoder.decode(stored, is_last).encode()
        except UnicodeError as error:
            raise InputError(
                f"The file is not {encoding} text ({error}). Correct {option('encoding')}."
            ) from None

    return as_utf8


def too_large(limit: int) -> InputError:
    return InputError(
        f"Unpacked, the file is larger than the limit of {megabytes(limit)}. "
        "Save only the columns that you need, or save it as Parquet."
    )


def _stored(path: Path) -> Path | bytes:
    try:
        if path.is_fifo():  # can be read only once
            return path.read_bytes()
        if path.is_file():
            return path.absolute()
        exists = path.exists()
    except OSError as error:
        raise InputError(f"The file cannot be read: {error.strerror}.") from None
    if exists:
        raise InputError("This is a device. Name a file.")
    raise InputError("There is no such file. Check the name and the folder.")


def _with_line_feeds(piece: bytes) -> bytes:
    if b"\r" in piece:
        piece = piece.replace(b"\r\n", b"\n").replace(b"\r", b"\n")
    return piece if piece.endswith(b"\n") else piece + b"\n"
