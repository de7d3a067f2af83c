"""Serves timings of Xtrack: xtrack_peer.py LINE.json cpu|gpu [NAME].

Prints Xtrack's version when it is ready. Then reads lines of COUNT TURNS, and prints the seconds for each.
"""

import contextlib
import gzip
import json
import os
import sys
import time
from typing import Any

import numpy as np

# A kernel that is built for the line can be twice as fast as the ones that Xsuite ships.
os.environ["XSUITE_FORCE_KERNEL_COMPILATION"] = "1"


def load(path: str, device: str, name: str | None = None) -> Any:
    import xobjects
    import xtrack

    with (gzip.open if path.endswith(".gz") else open)(path, "rt") as stream:
        file = json.load(stream)
    line = xtrack.Environment.from_dict(file)[name] if name else xtrack.Line.from_dict(file.get("line", file))
    if line.particle_ref is None:
        line.particle_ref = xtrack.Particles(**{key: file["particle"][key] for key in ("mass0", "q0", "p0c")})
    line.build_tracker(xobjects.ContextCupy() if device == "gpu" else xobjects.ContextCpu(), compile=False)
    if not file.get("metadata", {}).get("one_kind"):  # such a line would be merged into nothing
        line.optimize_for_tracking(compile=False)
    return line


def seconds_to_track(line: Any, count: int, turns: int) -> float:
    x = np.linspace(0, 1e-4, count)
    beam = line.build_particles(x=x, y=x / 2, delta=1e-4)
    start = time.perf_counter()
    line.track(beam, num_turns=turns)
    line._context.synchronize()
    return time.perf_counter() - start


def main() -> None:
    with contextlib.redirect_stdout(sys.stderr):
        import xtrack

        line = load(*sys.argv[1:])
        seconds_to_track(line, 1, 1)
    print(xtrack.__version__, flush=True)
    for request in sys.stdin:
        with contextlib.redirect_stdout(sys.stderr):
            seconds = seconds_to_track(line, *map(int, request.split()))
        print(seconds, flush=True)


if __name__ == "__main__":
    main()
