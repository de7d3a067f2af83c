"""Runs the program as a user would, and reads what it wrote."""

import json
import os
import subprocess
from dataclasses import dataclass
from pathlib import Path
from typing import Any

import h5py
import numpy as np
import pytest
from numpy.typing import NDArray

ROOT = Path(__file__).resolve().parents[2]
PROGRAM = os.environ.get("SHOAL", str(ROOT / "build/shoal"))
FIXTURES = ROOT / "tests/fixtures"

Columns = dict[str, NDArray[Any]]

# Tests start more ranks than there are cores, perhaps as root, and all on one host.
ENVIRONMENT = os.environ | {
    "OMPI_ALLOW_RUN_AS_ROOT": "1",
    "OMPI_ALLOW_RUN_AS_ROOT_CONFIRM": "1",
    "OMPI_MCA_mpi_yield_when_idle": "1",
    "OMPI_MCA_pml": "ob1",
    "OMPI_MCA_btl": "self,vader",
    "OMPI_MCA_orte_execute_quiet": "1",
}


def command(*words: object, ranks: int = 1) -> list[str]:
    launcher = ["mpirun", "--oversubscribe", "-n", str(ranks)] if ranks > 1 else []
    return [*launcher, PROGRAM, *map(str, words)]


@dataclass
class Outcome:
    stdout: str
    stderr: str

    @property
    def summary(self) -> dict[str, Any]:
        summary: dict[str, Any] = json.loads(self.stdout)
        return summary


def shoal(*words: object, ranks: int = 1, code: int = 0, env: dict[str, str] | None = None) -> Outcome:
    """Fails unless the exit code is the one given."""
    done = subprocess.run(
        command(*words, ranks=ranks),
        capture_output=True,
        text=True,
        errors="replace",
        env=ENVIRONMENT | (env or {}),
        timeout=600,
    )
    assert done.returncode == code, done.stderr
    return Outcome(done.stdout, done.stderr)


def refusal(*words: object, ranks: int = 1, code: int = 2, env: dict[str, str] | None = None) -> str:
    """The one message of a command that must fail."""
    message = shoal(*words, ranks=ranks, code=code, env=env).stderr
    assert message.count("shoal: ") == 1, message
    return message


def start(*words: object, ranks: int = 1) -> "subprocess.Popen[bytes]":
    """In a session of its own, so that kill_all finds every rank."""
    return subprocess.Popen(
        command(*words, ranks=ranks), env=ENVIRONMENT, stdout=subprocess.DEVNULL, start_new_session=True
    )


def kill_all(process: "subprocess.Popen[bytes]") -> None:
    while subprocess.run(["pkill", "-KILL", "-s", str(process.pid), "-r", "R,S,D"]).returncode == 0:
        process.wait()


def wait_for(folder: Path, pattern: str, process: "subprocess.Popen[bytes]") -> None:
    while not any(folder.glob(pattern)):
        with pytest.raises(subprocess.TimeoutExpired):
            process.wait(0.005)


def read_group(path: Path, group: str) -> Columns:
    with h5py.File(path) as file:
        return {name: item[...] for name, item in file[group].items() if isinstance(item, h5py.Dataset)}


def assert_same_bits(found: Columns, expected: Columns) -> None:
    assert found.keys() == expected.keys()
    for name in expected:
        np.testing.assert_array_equal(found[name], expected[name], name)
        assert found[name].tobytes() == expected[name].tobytes(), name


def reference_data(name: str) -> Path:
    """Public data that is not part of the project. The test is skipped without it."""
    if "SHOAL_TEST_DATA" not in os.environ:
        pytest.skip("SHOAL_TEST_DATA is not set")
    return Path(os.environ["SHOAL_TEST_DATA"]) / name
