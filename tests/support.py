"""What tests in several folders share."""

import os
from pathlib import Path

import pytest

PROJECT = Path(__file__).resolve().parents[1]


def reference(name, folder="reference"):
    """A file of outside data with independent answers. They are kept outside the project."""
    path = PROJECT.parent / "shared" / folder / name
    if not path.exists():
        pytest.skip("the reference data is not beside this checkout")
    return path


def require(present, reason):
    """Skip a test that needs a browser or Java, except in CI, where it must run."""
    if not present:
        (pytest.fail if os.environ.get("CI") else pytest.skip)(reason)
