"""Machines made of Linux namespaces. They share the files, and reach no network but their own."""

import subprocess
import time
from collections.abc import Callable, Sequence
from pathlib import Path
from typing import TypeVar

from harness import ENVIRONMENT

T = TypeVar("T")

KINDS = ["--net", "--mount", "--uts", "--ipc", "--pid"]
# The first process of a machine. It ends, and every other with it, when the test closes its input or dies.
BOOT = """
set -e
hostname "$1"
mount -t tmpfs tmpfs /dev/shm
mount --bind "$2" /etc/hosts
ip link set lo up
echo up
cat
exit # so that the shell stays, to reap orphans
"""
# The harness keeps its ranks to shared memory. Here MPI must find its way as it does for users.
SITE_ENVIRONMENT = {name: value for name, value in ENVIRONMENT.items() if name != "OMPI_MCA_btl"}


def eventually(find: Callable[[], T | None], seconds: float = 300, pause: float = 0.01) -> T:
    deadline = time.monotonic() + seconds
    while not (found := find()):
        assert time.monotonic() < deadline, "waited in vain"
        time.sleep(pause)
    return found


def children(pid: int) -> list[int]:
    listed = subprocess.run(["pgrep", "-P", str(pid)], capture_output=True).stdout
    return [int(word) for word in listed.split()]


def process_status(pid: int) -> dict[str, str]:
    return dict(line.split(":", 1) for line in Path(f"/proc/{pid}/status").read_text().splitlines())


class Machine:
    """One that is `inside` another can be entered from there."""

    def __init__(self, name: str, hosts_file: Path, inside: "Machine | None" = None) -> None:
        self.name = name
        self.environment = dict(SITE_ENVIRONMENT)
        boot = [
            "unshare",
            *KINDS,
            "--kill-child",
            "--mount-proc",
            "bash",
            "-c",
            BOOT,
            "boot",
            name,
            hosts_file,
        ]
        self.process = subprocess.Popen(
            inside.command(boot) if inside else list(map(str, boot)),
            stdin=subprocess.PIPE,
            stdout=subprocess.PIPE,
        )
        assert self.process.stdout and self.process.stdout.readline() == b"up\n"
        [self.pid] = children(children(self.process.pid)[0] if inside else self.process.pid)

    def command(self, words: Sequence[object], folder: Path = Path("/")) -> list[str]:
        return ["nsenter", f"--target={self.pid}", *KINDS, "env", f"--chdir={folder}", *map(str, words)]

    def start(self, *words: object, folder: Path = Path("/")) -> "subprocess.Popen[str]":
        return subprocess.Popen(
            self.command(words, folder),
            env=self.environment,
            stdin=subprocess.DEVNULL,
            stdout=subprocess.PIPE,
            stderr=subprocess.PIPE,
            text=True,
        )

    def run(self, *words: object, folder: Path = Path("/")) -> str:
        process = self.start(*words, folder=folder)
        stdout, stderr = process.communicate(timeout=600)
        assert process.returncode == 0, stderr
        return stdout

    def ranks(self) -> list[int]:
        """The processes of shoal on this machine, as numbered outside it."""
        if self.process.returncode is not None:
            return []
        search = ["pgrep", "--ns", str(self.pid), "--nslist", "pid", "--runstates", "R,S,D,T", "-x", "shoal"]
        return [int(word) for word in subprocess.run(search, capture_output=True).stdout.split()]

    def switch_off(self) -> None:
        if self.process.returncode is None:
            self.process.communicate()
