"""The quick suite, and the full one that `tests/run --full` asks for by setting SHOAL_TEST_FULL."""

import os
import subprocess
from functools import cache
from typing import Any, TypeVar

import pytest

T = TypeVar("T")

IS_FULL = os.environ.get("SHOAL_TEST_FULL") == "1"

full_only = pytest.mark.skipif(not IS_FULL, reason="slow, so left to tests/run --full")


def tiered(quick: T, full: T) -> T:
    return full if IS_FULL else quick


def in_full(*values: object) -> Any:
    """A case of `parametrize` that the quick suite skips."""
    return pytest.param(*values, marks=full_only)


@cache
def can_make_namespaces() -> bool:
    probe = ["unshare", "--net", "--mount", "--uts", "--ipc", "--pid", "--fork", "--mount-proc", "true"]
    return os.geteuid() == 0 and subprocess.run(probe, capture_output=True).returncode == 0


needs_namespaces = pytest.mark.skipif(not can_make_namespaces(), reason="needs root and Linux namespaces")
