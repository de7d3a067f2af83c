"""How well shoal localize follows, finds and finds again the robots of two public logs.

    SHOAL_TEST_DATA=FOLDER tests/bench/localize_accuracy.py [--only TRIAL,...] [OPTION...]

Further options go to shoal.
"""

import argparse
import os
import sys
import tempfile
from collections.abc import Callable
from pathlib import Path
from typing import Any

import numpy as np

sys.path.insert(0, str(Path(__file__).resolve().parents[1] / "end-to-end"))
import robots
from harness import read_group, shoal

DATA = Path(os.environ["SHOAL_TEST_DATA"]) / "logs"
INTEL, MRCLAM = DATA / "intel", DATA / "mrclam7"
MRCLAM_START = ["--start", "1.061,1.689,-1.640"]
SEEDS = range(5)


class Trials:
    def __init__(self, folder: Path, options: list[str]) -> None:
        self.folder, self.options = folder, options
        self.output = folder / "run.h5"
        self.reference = np.loadtxt(INTEL / "intel-reference.txt")
        lines = (INTEL / "intel-odom.clf").read_text().splitlines()
        self.scans = [line.split() for line in lines if line.startswith("FLASER")]

    def run(self, *words: object) -> dict[str, Any]:
        return shoal("localize", *words, *self.options, "-o", self.output, "--force", "--json").summary

    def report_rmse(self, name: str, *words: object) -> None:
        runs = [self.run(*words, "--seed", seed) for seed in SEEDS]
        print(name, *(f"{run['position_rmse']:.3f} m {run['heading_rmse_degrees']:.2f} deg," for run in runs))

    def run_scans(self, *pieces: range, options: list[object]) -> robots.Array:
        """Joins stretches of the Intel log, with odometry that hides the jumps. Returns each scan's miss."""
        lines, pose, clock = [], np.zeros(3), 0.0
        for piece in pieces:
            for i in piece:
                before, now = (np.array(self.scans[k][-6:-3], float) for k in (max(i - 1, piece[0]), i))
                pose = robots.compose(pose, robots.between(before, now))
                clock += max(0, self.reference[i, 0] - self.reference[max(i - 1, 0), 0])
                lines.append(" ".join(map(str, [*self.scans[i][:-9], *pose, *pose, clock, "host", 0])))
        (self.folder / "cut.clf").write_text("\n".join(lines))
        self.run(self.folder / "cut.clf", "--map", INTEL / "intel.yaml", *options)
        return robots.misses(read_group(self.output, "path"), self.reference[np.concatenate(pieces), 1:])

    def start_at(self, scan: int) -> list[object]:
        return ["--start", ",".join(map(str, self.reference[scan, 1:]))]

    def intel(self) -> None:
        words = [INTEL / "intel-odom.clf", "--map", INTEL / "intel.yaml", *self.start_at(0)]
        self.report_rmse("Intel:", *words, "--truth", INTEL / "intel-reference.txt")

    def mrclam(self) -> None:
        words = [MRCLAM, "--truth", MRCLAM / "Robot3_Groundtruth.dat.gz"]
        self.report_rmse("MRCLAM:", *words, *MRCLAM_START)
        self.report_rmse("MRCLAM, calibrated:", *words, *MRCLAM_START, *robots.MRCLAM_CALIBRATION)
        self.report_rmse("MRCLAM, global, from 60 s:", *words, "--score-after", 60)

    def intel_global(self) -> None:
        runs = [
            self.run_scans(range(first, first + 51), options=["--particles", 1e5, "--seed", first])
            for first in range(0, 860, 45)
        ]
        print(
            f"Intel, global: {sum(robots.is_found(run)[-1] for run in runs)} of {len(runs)} found;", end=" "
        )
        print("for good from scans", [robots.found_from(run) for run in runs])

    def intel_kidnapped(self) -> None:
        seconds = []
        for seed, (left, landed) in enumerate((100 + 37 * k, (500 + 211 * k) % 860) for k in range(20)):
            pieces = range(left - 40, left), range(landed, landed + 50)
            misses = self.run_scans(*pieces, options=[*self.start_at(left - 40), "--seed", seed])
            time = np.append(read_group(self.output, "path")["time"], np.inf)
            seconds.append(time[max(40, robots.found_from(misses))] - time[40])
        print("Intel, kidnapped: found for good after", np.round(seconds), "s")

    def mrclam_kidnapped(self) -> None:
        """The robot loses a stretch of its log."""
        names = ["Robot3_Odometry.dat.gz", "Robot3_Measurement.dat", "Robot3_Groundtruth.dat.gz"]
        tables = [np.loadtxt(MRCLAM / name) for name in names]
        for name in "Barcodes.dat", "Landmark_Groundtruth.dat":
            (self.folder / name).write_bytes((MRCLAM / name).read_bytes())
        seconds = []
        for seed in range(10):
            cut, gap = tables[0][0, 0] + 100 + 50 * seed, 130 + 10 * seed
            kept = [table[(table[:, 0] < cut) | (table[:, 0] >= cut + gap)] for table in tables]
            for name, table in zip(names, kept, strict=True):
                table[table[:, 0] >= cut, 0] -= gap
                np.savetxt(self.folder / name.removesuffix(".gz"), table[table[:, 0] < cut + 120], "%.3f")
            self.run(self.folder, *MRCLAM_START, "--seed", seed)
            path = read_group(self.output, "path")
            time, truth = path["time"], kept[2]
            found = robots.is_found(robots.misses(path, truth[np.searchsorted(truth[:, 0], time), 1:]))
            held = (t for t in np.arange(cut, cut + 110, 0.5) if found[(time >= t) & (time < t + 3)].all())
            seconds.append(next(held, np.inf) - cut)
        print("MRCLAM, kidnapped: found for 3 s on end after", np.round(seconds), "s")


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, allow_abbrev=False)
    parser.add_argument("--only", default="intel,mrclam,intel_global,intel_kidnapped,mrclam_kidnapped")
    arguments, options = parser.parse_known_args()
    with tempfile.TemporaryDirectory() as folder:
        trials = Trials(Path(folder), options)
        for name in arguments.only.split(","):
            trial: Callable[[], None] = getattr(trials, name)
            trial()


if __name__ == "__main__":
    main()
