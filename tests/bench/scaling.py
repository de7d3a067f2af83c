"""How the distributed commands scale with the ranks, on generated jobs and a CPU.

efficiency: a whole process of one rank on one core, against two ranks on two.
traffic:    what the busiest rank sends and receives in a step, by Open MPI's monitoring, inside collectives
            too. A run that stops after its first step is taken off, and with it the start and the writing.
"""

import argparse
import json
import subprocess
import sys
import tempfile
from pathlib import Path
from typing import Any

import numpy as np

ROOT = Path(__file__).resolve().parents[2]
sys.path.append(str(ROOT / "tests/end-to-end"))
from demo_scene import photograph_demo  # noqa: E402
from harness import ENVIRONMENT, PROGRAM  # noqa: E402
from workloads import WORKLOADS, make_rock  # noqa: E402


def words_of(name: str, folder: Path, size: int) -> list[object]:
    workload = WORKLOADS[name]
    return [*workload.make(folder, size).words, "-o", folder / f"out{workload.suffix}"]


def large_job(name: str, folder: Path) -> list[object]:
    """Each takes some ten seconds on a core. An option that is given twice keeps its last value."""
    match name:
        case "track":
            return [*words_of(name, folder, 1), "--count", "5e4"]
        case "reconstruct":
            photograph_demo(folder / "large", 32, 320)
            return [
                "reconstruct",
                folder / "large",
                "--resolution",
                192,
                "--quality",
                "draft",
                "-o",
                folder / "out.h5",
            ]
        case "image":
            words = words_of(name, folder, 12)
            return [*words[: words.index("--tile")], "-o", folder / "out.png"]
        case "render-mesh":
            return ["render", make_rock(folder), "--orbit", 60, "--size", "1600x1200", "-o", folder / "out"]
    return words_of(name, folder, {"localize": 10, "distance": 50, "array-random": 200}[name])


def run(words: list[object], ranks: int, *launch: object) -> dict[str, Any]:
    command = [
        "mpirun",
        "--oversubscribe",
        "-n",
        ranks,
        *launch,
        PROGRAM,
        *words,
        "--force",
        "--json",
        "--quiet",
    ]
    done = subprocess.run([*map(str, command)], env=ENVIRONMENT, capture_output=True, text=True)
    assert done.returncode in (0, 75), done.stderr
    summary: dict[str, Any] = json.loads(done.stdout)
    return summary


def measure_efficiency(name: str, folder: Path, repeats: int) -> None:
    words = large_job(name, folder)
    run(words, 2)  # compiles the kernels
    runs = [
        [run(words, ranks, "--bind-to", "hwthread")["seconds"] for ranks in (2, 1)] for _ in range(repeats)
    ]
    two, one = np.min(runs, 0)
    print(f"| `{name}` | {one:.1f} | {two:.1f} | {one / two / 2:.0%} |", flush=True)


def count_traffic(words: list[object], ranks: int, folder: Path) -> Any:
    """Bytes and messages, for each rank."""
    settings = {"pml": "ob1,monitoring", "pml_monitoring_enable": 1, "pml_monitoring_enable_output": 3}
    settings["pml_monitoring_filename"] = folder / "traffic"
    run(words, ranks, *(word for name, value in settings.items() for word in ("--mca", name, value)))
    totals = np.zeros((ranks, 2))
    for rank in range(ranks):
        for line in (folder / f"traffic.{rank}.prof").read_text().splitlines():
            match line.split():
                case ["E", _, to, size, "bytes", messages, *_] if int(to) != rank:
                    totals[[rank, int(to)]] += int(size), int(messages)
    return totals


def measure_traffic(name: str, folder: Path, rank_counts: list[int]) -> None:
    words = words_of(name, folder, 1)
    if name == "image":
        words += ["--tile", 25]
    cells = []
    for ranks in rank_counts:
        stopped = count_traffic([*words, "--max-time", 0], ranks, folder)
        partial = next(folder.glob("*.partial"))
        state = run(["info", partial], 1)
        subprocess.run(["rm", "-r", partial], check=True)
        each_step = (count_traffic(words, ranks, folder) - stopped) / (state["steps"] - state["step"])
        cells.append("{:.3g} B, {:.2g}".format(*each_step.max(0)))
    print(f"| `{name}` | {state['step_name']} | {' | '.join(cells)} |", flush=True)


def main() -> None:
    long_jobs = ["track", "localize", "reconstruct", "image"]
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawTextHelpFormatter)
    parser.add_argument("mode", choices=["efficiency", "traffic"])
    parser.add_argument("jobs", nargs="*")
    parser.add_argument("--ranks", type=int, nargs="+", default=[2, 4, 8, 16])
    parser.add_argument("--repeats", type=int, default=2)
    options = parser.parse_args()
    others = ["array-random", "render-mesh", "distance"] if options.mode == "efficiency" else []
    for name in options.jobs or long_jobs + others:
        with tempfile.TemporaryDirectory() as folder:
            if options.mode == "efficiency":
                measure_efficiency(name, Path(folder), options.repeats)
            else:
                measure_traffic(name, Path(folder), options.ranks)


if __name__ == "__main__":
    main()
