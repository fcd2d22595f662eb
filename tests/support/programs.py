"""Programs that some tests need, and that pip cannot install."""

import os
import shutil

import pytest


def program(name, *other_names, package=None):
    """Its path. Without it the test is skipped, except in CI, which must run everything."""
    if path := next(filter(None, map(shutil.which, (name, *other_names))), None):
        return path
    missing = f"{name} is not on PATH. Install it (on Debian: apt install {package or name})."
    return (pytest.fail if os.environ.get("CI") else pytest.skip)(missing)
