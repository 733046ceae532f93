"""Write files completely or not at all, and never over the input."""

from __future__ import annotations

import contextlib
import os
import signal
import stat
import threading
from collections.abc import Iterable, Iterator
from pathlib import Path
from typing import IO

from rocline.errors import InputError

PathName = str | os.PathLike[str]


def check_outputs(paths: Iterable[PathName], inputs: Iterable[PathName | int] = ()) -> None:
    """Refuse, before any work, outputs that cannot be written or that would replace other files.

    An input may be a file descriptor, since standard input can be redirected from a file.
    """
    inputs = list(inputs)
    targets: list[Path] = []
    for path in paths:
        with _refusing(path):
            target = _target(path)
            if _is_stream(path):
                continue
            if any(_same_file(target, source) for source in inputs):
                raise _refusal(path, "it is the input file")
            if any(target == other or _same_file(target, other) for other in targets):
                raise _refusal(path, "it is named for two outputs")
            targets.append(target)
            with _removed_afterwards(trial := _beside(target)):
                trial.touch(exist_ok=False)


@contextlib.contextmanager
def writing(path: PathName) -> Iterator[IO[bytes]]:
    """A file that takes the place of `path` only once the block has ended without an error."""
    with _refusing(path):
        target = _target(path)
        if _is_stream(path):
            with open(path, "wb") as stream:
                yield stream
            return
        draft = _beside(target)
        with _removed_afterwards(draft):
            with draft.open("xb") as file:
                if target.exists():  # a private file stays private
                    draft.chmod(stat.S_IMODE(target.stat().st_mode))
                yield file
            draft.replace(target)


@contextlib.contextmanager
def _removed_afterwards(draft: Path) -> Iterator[None]:
    """Remove a draft when the block ends, even by a signal that would skip all clean-up."""

    def stop(number: int, frame: object) -> None:
        draft.unlink(missing_ok=True)
        signal.signal(number, signal.SIG_DFL)
        signal.raise_signal(number)

    is_main = threading.current_thread() is threading.main_thread()
    stops = [getattr(signal, name) for name in ("SIGTERM", "SIGHUP") if hasattr(signal, name)]
    stops = [number for number in stops if is_main and signal.getsignal(number) == signal.SIG_DFL]
    for number in stops:
        signal.signal(number, stop)
    try:
        yield
    finally:
        draft.unlink(missing_ok=True)
        for number in stops:
            signal.signal(number, signal.SIG_DFL)


def write_bytes(path: PathName, data: bytes) -> None:
    with writing(path) as file:
        file.write(data)


def _target(path: PathName) -> Path:
    """The file itself, so that a link to it stays a link."""
    target = Path(os.path.realpath(path))
    if target.is_dir() or os.fspath(path).endswith(("/", os.sep)):
        raise _refusal(path, "it is a folder")
    if not target.parent.is_dir():
        raise _refusal(path, "its folder does not exist")
    if target.exists() and not os.access(target, os.W_OK):
        raise _refusal(path, "it is read-only")
    return target


def _is_stream(path: PathName) -> bool:
    """Pipes and devices are written in place, never replaced."""
    return os.path.exists(path) and not os.path.isfile(path)


def _beside(target: Path) -> Path:
    return target.with_name(f".rocline-{os.urandom(6).hex()}.part")


def _same_file(target: Path, other: PathName | int) -> bool:
    try:
        return os.path.samestat(target.stat(), os.stat(other))
    except OSError:
        return False


@contextlib.contextmanager
def _refusing(path: PathName) -> Iterator[None]:
    try:
        yield
    except BrokenPipeError:
        raise
    except OSError as error:
        raise _refusal(path, (error.strerror or str(error)).lower()) from None


def _refusal(path: PathName, cause: str) -> InputError:
    return InputError(f"Cannot write {os.fspath(path)!r}: {cause}. Choose another path.")
