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


def assert_alike(found, expected, path="", slack=1e-9):
    """Check that two JSON values are equal but for rounding."""
    if isinstance(expected, dict):
        assert found.keys() >= expected.keys(), path
        for key in expected:
            assert_alike(found[key], expected[key], f"{path}.{key}", slack)
    elif isinstance(expected, list):
        assert len(found) == len(expected), (path, found, expected)
        for place, pair in enumerate(zip(found, expected, strict=True)):
            assert_alike(*pair, f"{path}[{place}]", slack)
    elif isinstance(expected, float):
        assert found == pytest.approx(expected, rel=100 * slack, abs=slack), (path, found, expected)
    else:
        assert found == expected, path
