"""Times shoal beside Xtrack, in particle-turns a second. On the CPU both get the same single core.

A line is a file, FILE:NAME for an Environment, or 1,000 elements of one kind: drift, exact-drift, cavity or
align. Particles have x up to 0.1 mm, y = x / 2 and delta = 1e-4.
"""

import argparse
import json
import os
import shlex
import subprocess
import tempfile
from collections.abc import Callable
from functools import partial
from pathlib import Path
from typing import Any

HERE = Path(__file__).resolve().parent
PROGRAM = os.environ.get("SHOAL", str(HERE.parents[1] / "build/shoal"))

# Signs alternate, so that shoal cannot merge the elements and the particles stay put.
KINDS: dict[str, Callable[[int], list[dict[str, Any]]]] = {
    "drift": lambda sign: [{"__class__": "Drift", "length": sign}],
    "exact-drift": lambda sign: [{"__class__": "DriftExact", "length": sign}],
    "cavity": lambda sign: [{"__class__": "Cavity", "voltage": sign * 1e5, "frequency": 4e8, "phase": 1}],
    "align": lambda sign: [
        {"__class__": "Rotation", "rot_s_rad": sign * 0.1},
        {"__class__": "Translation", "shift_x": sign * 1e-4, "shift_y": sign * 1e-4},
    ],
}


def find_line(name: str, folder: Path) -> list[str]:
    """Its path, and its name within the file if it has one."""
    if name not in KINDS:
        return name.split(":")
    elements = {f"e{i}_{j}": part for i in range(1000) for j, part in enumerate(KINDS[name]((-1) ** i))}
    reference = {"mass0": 938272088.16, "q0": 1, "p0c": 4.5e11}
    path = folder / f"{name}.json"
    line = {"elements": elements, "element_names": [*elements], "particle_ref": reference}
    path.write_text(json.dumps(line | {"metadata": {"one_kind": True}}))
    return [str(path)]


class Peer:
    """Starts at once, so that all peers compile together; each is timed alone."""

    def __init__(self, python: str, line: list[str], device: str) -> None:
        words = [*shlex.split(python), str(HERE / "xtrack_peer.py"), line[0], device, *line[1:]]
        self.log = tempfile.TemporaryFile("w+")  # noqa: SIM115
        self.process = subprocess.Popen(
            words, stdin=subprocess.PIPE, stdout=subprocess.PIPE, stderr=self.log, text=True
        )

    def answer(self) -> str:
        assert self.process.stdout
        if text := self.process.stdout.readline().strip():
            return str(text)
        self.log.seek(0)
        raise SystemExit(f"Xtrack failed:\n{self.log.read()[-2000:]}")

    def seconds(self, count: int, turns: int) -> float:
        print(count, turns, file=self.process.stdin, flush=True)
        return float(self.answer())


class Shoal:
    def __init__(self, line: list[str], device: str, folder: Path) -> None:
        beam = folder / "beam.csv"
        beam.write_text("x,y,delta\n" + "".join(f"{i * 1e-7},{i * 5e-8},1e-4\n" for i in range(1000)))
        self.words = [PROGRAM, "track", line[0], *(f"--line={name}" for name in line[1:]), "--device", device]
        self.words += ["--particles", str(beam), "-o", str(folder / "run.h5"), "--force", "--quiet", "--json"]
        self.summary: dict[str, Any] = {}

    def seconds(self, count: int, turns: int) -> float:
        self.summary = json.loads(
            subprocess.check_output([*self.words, f"--count={count}", f"--turns={turns}"])
        )
        assert self.summary["lost"] == 0, "lost particles would flatter the rate"
        return float(self.summary["compute_seconds"])


def rate(seconds_for: Callable[[int], float], count: int, options: argparse.Namespace) -> float:
    turns: int = options.turns or 1
    while (seconds := seconds_for(turns)) < options.seconds / 2 and not options.turns:
        turns = round(turns * min(300, options.seconds / seconds))
    return count * turns / seconds


def parse_options() -> argparse.Namespace:
    def count(text: str) -> int:
        return round(float(text))

    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("lines", nargs="*", default=[str(HERE.parents[1] / "jobs/demo-ring.json"), *KINDS])
    parser.add_argument("--device", choices=["cpu", "gpu"], default="cpu")
    parser.add_argument("--particles", type=count, nargs="+", default=[1000])
    parser.add_argument("--turns", type=count, help="default: enough to fill --seconds")
    parser.add_argument("--seconds", type=float, default=1)
    parser.add_argument("--peer", action="append", default=[], help="a Python that has Xtrack")
    return parser.parse_args()


def compare(options: argparse.Namespace, folder: Path) -> None:
    lines = {name: find_line(name, folder) for name in options.lines}
    peers = {name: [Peer(python, lines[name], options.device) for python in options.peer] for name in lines}
    versions = {peer: peer.answer() for group in peers.values() for peer in group}
    if options.device == "cpu":
        core = {max(os.sched_getaffinity(0))}
        for process in [0, *(peer.process.pid for peer in versions)]:
            os.sched_setaffinity(process, core)
    for name, line in lines.items():
        for count in options.particles:
            shoal = Shoal(line, options.device, folder)
            own = rate(partial(shoal.seconds, count), count, options)
            in_kernels = shoal.summary["particle_turns"] / shoal.summary["device_seconds"]
            row = f"{name}, {count} particles: shoal {own:.3g} ({in_kernels:.3g} by the device's timers)"
            for peer in peers[name]:
                other = rate(partial(peer.seconds, count), count, options)
                row += f"; Xtrack {versions[peer]} {other:.3g}, ratio {own / other:.1f}"
            print(row, flush=True)


if __name__ == "__main__":
    with tempfile.TemporaryDirectory() as scratch:
        compare(parse_options(), Path(scratch))
