"""Times every command as a whole process on awkward inputs, beside its floor and, where it has one, a peer.

The floor is a process that starts the device and does nothing, and then cat and dd on as many bytes as the
command reads and writes. Work is the command's own compute_seconds. Each job runs at both scales in turn; the
first also fills the kernel caches.
"""

import argparse
import json
import os
import subprocess
import sys
import tempfile
from dataclasses import dataclass
from pathlib import Path

from awkward_inputs import FAMILIES, Job
from harness import PROGRAM

LIBRARIES = {"np.": "numpy as np", "ndimage.": "scipy.ndimage as ndimage"}
LIBRARIES |= {f"{name}.": name for name in ("cv2", "h5py", "json", "os", "tifffile")}


@dataclass
class Cost:
    seconds: float
    megabytes: float
    output: bytes


# A child starts with its parent's peak of memory, so the parent must be small.
STOPWATCH = """import resource, subprocess, sys, time
start = time.perf_counter()
subprocess.run(sys.argv[1:], check=True)
print(time.perf_counter() - start, resource.getrusage(resource.RUSAGE_CHILDREN).ru_maxrss / 1024)"""


def measure(*command: object) -> Cost:
    *output, costs = subprocess.check_output(
        [sys.executable, "-c", STOPWATCH, *map(str, command)]
    ).splitlines()
    seconds, megabytes = map(float, costs.split())
    return Cost(seconds, megabytes, b"".join(output))


def files_of(*names: str) -> list[Path]:
    paths = [Path(name) for name in names if Path(name).exists()]
    return [file for path in paths for file in (path, *path.rglob("*")) if file.is_file()]


def run_shoal(words: list[str]) -> Cost:
    if "-o" in words:
        subprocess.run(["rm", "-rf", words[-1]], check=True)
    return measure(PROGRAM, *words, "--json", "--quiet")


def time_floor(words: list[str], writes: int, start: float) -> float:
    inputs, outputs = (words[1:-2], words[-1:]) if "-o" in words else (words[1:], [])
    size = writes * sum(file.stat().st_size for file in files_of(*outputs))
    copy = f'cat "$@" >/dev/null; dd if=/dev/zero of=floor bs=1M count={size}B conv=fsync status=none'
    seconds = measure("sh", "-c", copy, "-", os.devnull, *files_of(*inputs)).seconds
    os.remove("floor")
    return start + seconds


def time_peer(job: Job) -> float:
    imports = [f"import {library}" for use, library in LIBRARIES.items() if use in job.peer]
    subprocess.run(["rm", "-rf", "out"], check=True)
    return measure(sys.executable, "-c", "\n".join([*imports, job.peer])).seconds


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("families", nargs="*", default=[*FAMILIES], help=", ".join(FAMILIES))
    parser.add_argument("--scale", type=int, nargs="+", default=[1, 10])
    parser.add_argument("--folder", help="where the files go, up to 5 GB of them")
    parser.add_argument("--no-peers", action="store_true")
    parser.add_argument("--no-plots", action="store_true")
    parser.add_argument("--cold", action="store_true", help="do not run the first scale twice")
    options = parser.parse_args()
    print("| Job | Scale | Seconds | Of which work | MB | Floor | Peer |\n|---|---|---|---|---|---|---|")
    for family in options.families:
        for scale in options.scale:
            with tempfile.TemporaryDirectory(dir=options.folder) as folder:
                os.chdir(folder)
                start = min(
                    run_shoal(["array", "random", "--shape", "1", "-o", "nothing.npy"]).seconds
                    for _ in range(2)
                )
                for job in FAMILIES[family](scale):
                    words = job.words.split()
                    if options.no_plots and words[0] == "plot":
                        continue
                    if scale == options.scale[0] and not options.cold:
                        run_shoal(words)
                    cost = run_shoal(words)
                    work = json.loads(cost.output).get("compute_seconds", 0)
                    floor = time_floor(words, job.writes, start if work else 0)
                    peer = f"{time_peer(job):.2f}" if job.peer and not options.no_peers else ""
                    cells = f"{cost.seconds:.2f} | {work:.2f} | {cost.megabytes:.0f} | {floor:.2f} | {peer}"
                    print(f"| {job.name} | {scale} | {cells} |", flush=True)


if __name__ == "__main__":
    main()
