"""Times a step of shoal localize, in milliseconds, beside its peers.

    tests/bench/localize.py [--particles N] [--torch]     on made-up logs, beside torch.compile on a GPU
    tests/bench/localize.py --mrpt                        on the Intel log, beside MRPT's pf-localization

The second needs SHOAL_TEST_DATA and Debian's mrpt-apps. Further options go to shoal.
"""

import argparse
import os
import statistics
import subprocess
import sys
import tempfile
import time
from collections.abc import Callable
from pathlib import Path
from typing import Any

import numpy as np

sys.path.insert(0, str(Path(__file__).resolve().parents[1] / "end-to-end"))
import robots
from harness import shoal

SIDE, BEAMS = 1024, 60

MRPT_SETTINGS = """
[LocalizationExperiment]
use_3D_poses=false
particles_count={particles}
rawlog_file=log.rawlog
map_file=intel.gridmap.gz
logOutput_dir=out
rawlog_offset=0
experimentRepetitions=1
3DSceneFrequency=-1
SHOW_PROGRESS_3D_REAL_TIME=false
SAVE_STATS_ONLY=false
experimentTestConvergenceAtStep={scans}
init_PDF_mode=0
init_PDF_min_x=0.5
init_PDF_max_x=0.7
init_PDF_min_y=-0.13
init_PDF_max_y=0.07
init_PDF_min_phi_deg=-23
init_PDF_max_phi_deg=-17
[DummyOdometryParams]
minStdXY=0.1
minStdPHI=5
[PF_options]
PF_algorithm=pfStandardProposal
resamplingMethod=prSystematic
adaptiveSampleSize=0
BETA=0.5
sampleSize=1
[KLD_options]
KLD_binSize_PHI_deg=10
KLD_binSize_XY=0.1
KLD_delta=0.01
KLD_epsilon=0.01
KLD_maxSampleSize={particles}
KLD_minSampleSize={particles}
[MetricMap]
occupancyGrid_count=1
[MetricMap_occupancyGrid_00_creationOpts]
resolution=0.05
[MetricMap_occupancyGrid_00_likelihoodOpts]
likelihoodMethod=4
LF_stdHit=0.2
LF_zHit=0.95
LF_zRandom=0.05
LF_decimation=3
LF_maxRange=80
"""


def time_shoal(name: str, folder: Path, *words: object) -> float:
    run = shoal("localize", *words, "-o", folder / "run.h5", "--force", "--json").summary
    step: float = 1e3 * run["compute_seconds"] / run["steps"]
    print(
        f"shoal, {name}: {step:.3f} ({1e3 * run['device_seconds'] / run['steps']:.3f} in kernels;",
        f"{run['resamplings']} of {run['steps']} steps resample;",
        f"{run['device_bytes'] / run['particles']:.1f} bytes a particle; {run['device']})",
    )
    return step


def time_steps(folder: Path, options: list[object], steps: int) -> None:
    drive = robots.drive(3 * steps)
    beacons = [*drive.save(folder), "--start", robots.listed(drive.truth[0]), *options]
    time_shoal("move, weigh one beacon, resample, mean", folder, *beacons, "--resample-below", 1)

    wide = ["--spread", "1,0.1", "--range-noise", 3, "--bearing-noise", 0.5, "--resample-below", 1]
    time_shoal("the same for a wide cloud, with clustering", folder, *beacons, *wide)

    floor = robots.Floor(np.tile(robots.office().walls, (6, 4))[:SIDE, :SIDE])
    poses = robots.tour(steps)
    log = robots.write_lines(folder / "log.clf", robots.laser_lines(floor, poses))
    laser = [log, "--map", floor.save(folder / "map.yaml"), *options]
    time_shoal("move, weigh 60 beams, resample, mean", folder, *laser, "--start", robots.listed(poses[0]))
    # Beams that count for next to nothing leave the particles all over the map, as at a global start.
    spread = ["--independent-beams", 0.01, "--recovery", 0, "--resample-below", 0]
    robots.write_lines(log, log.read_text().splitlines()[:20])
    time_shoal("move, weigh 60 beams all over the map, cluster", folder, *laser, *spread)


def time_torch(count: int) -> None:
    import torch

    def beacon_step(x: Any, y: Any, theta: Any) -> Any:
        run, theta = 0.1 + 0.02 * torch.randn_like(x), theta + 0.03 * torch.randn_like(x)
        x, y = x + run * torch.cos(theta), y + run * torch.sin(theta)
        bearing = torch.remainder(torch.atan2(4 - y, 3 - x) - theta - 0.9 + np.pi, 2 * np.pi) - np.pi
        weight = (
            torch.exp(-0.5 * (((torch.hypot(3 - x, 4 - y) - 5) / 0.2) ** 2 + (bearing / 0.1) ** 2)) + 1e-3
        )
        sums = torch.cumsum(weight, 0)
        comb = (torch.arange(count, device="cuda") + 0.5) * (sums[-1] / count)
        parents = torch.searchsorted(sums, comb).clamp(max=count - 1)
        x, y, theta = x[parents], y[parents], theta[parents]
        return x, y, theta, x.mean(), y.mean(), torch.atan2(theta.sin().mean(), theta.cos().mean())

    field = torch.rand(SIDE * SIDE, device="cuda")
    ends = (torch.rand(2, BEAMS, device="cuda") - 0.5) * 10

    def laser_step(x: Any, y: Any, theta: Any) -> Any:
        cosine, sine = theta.cos()[:, None], theta.sin()[:, None]
        column = ((x[:, None] + cosine * ends[0] - sine * ends[1]) * 20).int().clamp(0, SIDE - 1)
        row = ((y[:, None] + sine * ends[0] + cosine * ends[1]) * 20).int().clamp(0, SIDE - 1)
        return field[row * SIDE + column].sum(1)

    def report(name: str, step: Callable[..., Any], poses: Any) -> None:
        times = []
        for _ in range(30):
            start = time.perf_counter()
            step(*poses)
            torch.cuda.synchronize()
            times.append(time.perf_counter() - start)
        print(f"torch.compile, {name}: {1e3 * statistics.median(times):.3f}")

    close = 0.1 * torch.randn(3, count, device="cuda")
    spread = torch.rand(3, count, device="cuda") * SIDE / 20
    report("move, weigh one beacon, resample, mean", torch.compile(beacon_step), close)
    weigh = torch.compile(laser_step)
    report("only weigh 60 beams", weigh, close + 25)
    report("only weigh 60 beams all over the map", weigh, spread)


def time_mrpt(folder: Path, options: list[object]) -> None:
    """MRPT's figure is its own median time for an update, which leaves out its files and its estimate."""
    intel = Path(os.environ["SHOAL_TEST_DATA"]) / "logs/intel"
    lines = (intel / "intel-odom.clf").read_text().splitlines()

    def call(*words: object) -> None:
        subprocess.run(list(map(str, words)), cwd=folder, check=True, capture_output=True)

    call("ros-map-yaml2mrpt", "-w", "-d", ".", "-i", intel / "intel.yaml")
    for particles, scans in (2000, 300), (200000, 20):
        log = robots.write_lines(folder / "log.clf", lines[: scans + 4])
        call("carmen2rawlog", "-w", "-i", log, "-o", "log.rawlog")
        (folder / "mrpt.ini").write_text(MRPT_SETTINGS.format(particles=particles, scans=scans - 2))
        call("pf-localization", "mrpt.ini")
        theirs = 1e3 * np.median(np.loadtxt(folder / f"out_000_{particles:07}/exec_times.txt"))
        words = [log, "--map", intel / "intel.yaml", "--start", "0.6,-0.03,-0.35", "--particles", particles]
        ours = time_shoal(f"{particles} particles", folder, *words, *options)
        print(f"MRPT, {particles} particles: {theirs:.3f}, which is {theirs / ours:.1f} times as long")


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, allow_abbrev=False)
    parser.add_argument("--particles", type=float, default=1e7)
    parser.add_argument("--steps", type=int, default=300)
    parser.add_argument("--torch", action="store_true")
    parser.add_argument("--mrpt", action="store_true")
    arguments, options = parser.parse_known_args()
    with tempfile.TemporaryDirectory() as folder:
        if arguments.mrpt:
            time_mrpt(Path(folder), [*options])
        else:
            time_steps(Path(folder), ["--particles", arguments.particles, *options], arguments.steps)
    if arguments.torch:
        time_torch(int(arguments.particles))


if __name__ == "__main__":
    main()
