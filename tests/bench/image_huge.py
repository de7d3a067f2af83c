"""Takes an image of over 2^32 pixels through shoal image with --memory 1G, and checks every pixel.

    tests/bench/image_huge.py FOLDER [RANKS]

FOLDER takes 10 GB. The image repeats one photograph, so a mosaic of 3 by 3 holds every kind of block in it.
"""

import os
import subprocess
import sys
import time
from pathlib import Path

import numpy as np
import tifffile
from skimage import data

PROGRAM = os.environ.get("SHOAL", str(Path(__file__).resolve().parents[2] / "build/shoal"))
BLOCKS = 129
REPEATS = [1, BLOCKS - 2, 1]


def run(ranks: str, *words: str) -> None:
    launcher = ["mpirun", "-n", ranks] if ranks != "1" else []
    start = time.perf_counter()
    child = subprocess.Popen([*launcher, PROGRAM, "image", *words, "--memory", "1G", "--force", "--quiet"])
    _, status, usage = os.wait4(child.pid, 0)
    assert status == 0
    seconds = time.perf_counter() - start
    print(*words, f": {seconds:.1f} s, and at most {usage.ru_maxrss / 1024:.0f} MiB in a process", flush=True)


def check(path: str, small: "np.typing.NDArray[np.uint8]") -> None:
    found, side = tifffile.memmap(path, mode="r"), len(small) // 3
    kinds = np.repeat(range(3), REPEATS)
    bands = [np.hstack([np.hsplit(band, 3)[kind] for kind in kinds]) for band in np.vsplit(small, 3)]
    assert found.shape == (BLOCKS * side, BLOCKS * side)
    assert all(np.array_equal(found[i * side : (i + 1) * side], bands[kind]) for i, kind in enumerate(kinds))


def main() -> None:
    os.chdir(sys.argv[1])
    ranks = sys.argv[2] if len(sys.argv) > 2 else "1"
    block = data.camera()
    side = BLOCKS * len(block)
    tiles = (block for _ in range(BLOCKS**2))
    tifffile.imwrite("huge.tif", tiles, shape=(side, side), dtype="uint8", tile=block.shape, bigtiff=True)
    np.save("small.npy", np.tile(block, (3, 3)))
    run(ranks, "huge.tif", "gaussian=2", "downsample=2", "equalize", "-o", "even.tif")
    run(ranks, "huge.tif", "gaussian=2", "histogram=256", "fast=10", "--range", "0,256", "-o", "smooth.tif")

    run("1", "small.npy", "gaussian=2", "-o", "smooth.npy")
    run("1", "smooth.npy", "downsample=2", "-o", "half.npy")
    check("smooth.tif", np.load("smooth.npy"))
    assert np.loadtxt("smooth.histogram.csv", delimiter=",", skiprows=1)[-1, -1] == side**2 > 2**32
    half = np.load("half.npy")
    weights = np.repeat(REPEATS, len(half) // 3)
    sums = np.bincount(half.ravel(), np.outer(weights, weights).ravel(), 256).cumsum()
    check("even.tif", np.rint(255 * sums / sums[-1]).astype(np.uint8)[half])
    print(f"all {side**2} pixels are right")


if __name__ == "__main__":
    main()
