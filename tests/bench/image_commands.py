"""Times whole shoal image commands, file to file, beside libvips and OpenCV.

    tests/bench/image_commands.py PHOTOGRAPHS FOLDER [--side 512 --side 16384] [--only TEXT]

It needs the vips program and Python's cv2. The inputs are mosaics of the photographs, made in FOLDER. Every
time is the least of several runs, taken in turn, of a whole process. Only shoal syncs its output to the disk.
"""

import argparse
import os
import shutil
import subprocess
import sys
import time
from itertools import product
from pathlib import Path

import cv2
import numpy as np
import tifffile

PROGRAM = os.environ.get("SHOAL", str(Path(__file__).resolve().parents[2] / "build/shoal"))
BLUR = "cv2.GaussianBlur({}, (17, 17), 2, borderType=cv2.BORDER_REFLECT)"
HALVE = "cv2.resize({}, None, fx=0.5, fy=0.5, interpolation=cv2.INTER_AREA)"
CORNERS = (
    "open(out, 'w').writelines('%d,%d,%d\\n' % (*k.pt, k.response) for k in "
    "cv2.FastFeatureDetector_create(20).detect({}))"
)
CHAIN = f"cv2.equalizeHist({HALVE.format(BLUR.format('a'))})"
COUNT = "np.savetxt(out, [cv2.calcHist([p], [0], None, [256], [0, 256])[:, 0] for p in cv2.split(a)])"
VIPS_BLUR = "gaussblur IN OUT 2 --min-ampl 0.001"  # 15 weights, its most; shoal has 17
VIPS_CHAIN = [VIPS_BLUR.replace("OUT", "1.v"), "shrink 1.v 2.v 2 2", "hist_equal 2.v OUT"]
FILTER_SIDES = (5, 15, 31, 63, 255)
VIPS_OPTIONS = {"png": "[compression=1]", "jpg": "[Q=95,subsample-mode=on]"}

# Input, steps, the output's extension, OpenCV's expression, and the vips commands.
CASES: list[tuple[str, str, str, str, list[str]]] = [
    *[
        (name, "gaussian=2", name[-3:], BLUR.format("a"), [VIPS_BLUR])
        for name in ("grey.tif", "deep.tif", "colour.tif", "tiled.tif", "colour.png", "colour.jpg")
    ],
    ("float.tif", "gaussian=2", "tif", BLUR.format("a"), [f"{VIPS_BLUR} --precision float"]),
    *[
        (
            "float.tif",
            f"convolve={side}.npy",
            "tif",
            f"cv2.filter2D(a, -1, np.load('{side}.npy'))",
            [f"conv IN OUT {side}.mat"] if side <= 15 else [],  # its time grows with the area
        )
        for side in FILTER_SIDES
    ],
    *[
        (name, "downsample=2", name[-3:], HALVE.format("a"), ["shrink IN OUT 2 2"])
        for name in ("grey.tif", "float.tif", "colour.tif", "colour.jpg")
    ],
    ("grey.tif", "equalize", "tif", "cv2.equalizeHist(a)", ["hist_equal IN OUT"]),
    *[(name, "histogram=256", "csv", COUNT, ["hist_find IN 1.v"]) for name in ("grey.tif", "colour.tif")],
    *[
        (name, "mean", "csv", "np.savetxt(out, cv2.mean(a))", ["avg IN"])
        for name in ("grey.tif", "float.tif", "colour.png")
    ],
    ("grey.tif", "fast=20", "csv", CORNERS.format("a"), []),
    ("grey.tif", "gaussian=2 downsample=2 equalize", "tif", CHAIN, VIPS_CHAIN),
    ("grey.tif", "gaussian=2 downsample=2 equalize fast=20", "csv", CORNERS.format(CHAIN), []),
    ("photos", "gaussian=2 downsample=2 --format jpg", "folder", HALVE.format(BLUR.format("a")), []),
]


def make_inputs(photographs: Path, side: int) -> None:
    pictures = [cv2.imread(str(path)) for path in sorted(photographs.glob("*.[jpJP][pnPN]*"))]
    strip = np.hstack([picture for picture in pictures if picture.shape == pictures[0].shape])
    rows = [np.roll(strip, 777 * i, 1) for i in range(side // strip.shape[0] + 1)]
    colour = np.ascontiguousarray(np.tile(np.vstack(rows), (1, side // strip.shape[1] + 1, 1))[:side, :side])
    grey = cv2.cvtColor(colour, cv2.COLOR_BGR2GRAY)
    for name, image in (
        ("grey", grey),
        ("float", grey / np.float32(255)),
        ("deep", grey * np.uint16(257)),
        ("colour", colour),
    ):
        tifffile.imwrite(f"{name}.tif", image, rowsperstrip=64)
    tifffile.imwrite("tiled.tif", grey, tile=(256, 256), compression="zlib")
    cv2.imwrite("colour.png", colour)
    cv2.imwrite("colour.jpg", colour)
    Path("photos").mkdir(exist_ok=True)
    for y, x in product(range(0, side, 1024), repeat=2):
        cv2.imwrite(f"photos/{y}-{x}.jpg", colour[y : y + 1024, x : x + 1024])
    for size in FILTER_SIDES:
        weights = np.random.default_rng(size).normal(size=(size, size)).astype(np.float32)
        np.save(f"{size}.npy", weights)
        np.savetxt(f"{size}.mat", weights, header=f"{size} {size}", comments="")


def time_commands(commands: list[list[str]], output: str) -> float:
    subprocess.run(["rm", "-rf", output], check=True)
    start = time.perf_counter()
    for command in commands:
        subprocess.run(command, check=True, stdout=subprocess.DEVNULL)
    return time.perf_counter() - start


def time_case(case: tuple[str, str, str, str, list[str]], repeats: int) -> list[float]:
    source, steps, extension, expression, vips = case
    output = f"out.{extension}"
    saved = output + VIPS_OPTIONS.get(extension, "")
    plain = ", [cv2.IMWRITE_TIFF_COMPRESSION, 1]" if extension == "tif" else ""
    action = expression if extension == "csv" else f"cv2.imwrite(out, {expression}{plain})"
    script = f"import cv2, numpy as np; out = '{output}'; a = cv2.imread('{source}', -1); {action}"
    if extension == "folder":
        script = (
            f"import cv2, os; os.mkdir('{output}')\nfor name in os.listdir('{source}'): "
            f"a = cv2.imread('{source}/' + name); cv2.imwrite('{output}/' + name, {expression})"
        )
    contenders = [
        [[PROGRAM, "image", source, *steps.split(), "-o", output]],
        [[sys.executable, "-c", script]],
        [["vips", *line.replace("IN", source).replace("OUT", saved).split()] for line in vips],
    ]
    runs = [
        [time_commands(commands, output) if commands else np.inf for commands in contenders]
        for _ in range(repeats)
    ]
    return list(np.min(runs, 0))


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("photographs", type=Path)
    parser.add_argument("folder", type=Path)
    parser.add_argument("--side", type=int, action="append")
    parser.add_argument("--only", default="")
    parser.add_argument("--repeats", type=int, default=3)
    args = parser.parse_args()
    photographs, root = args.photographs.resolve(), args.folder.resolve()
    if not shutil.which("vips"):
        sys.exit("install libvips-tools")
    start = min(time_commands([[sys.executable, "-c", "import cv2"]], str(root / "none")) for _ in range(3))
    print(f"Starting Python and importing cv2 takes {start:.2f} s.\n")
    print("| Side | Input | Steps | shoal | OpenCV | libvips | Ratio |\n|---|---|---|---|---|---|---|")
    for side in args.side or [512, 16384]:
        (root / str(side)).mkdir(parents=True, exist_ok=True)
        os.chdir(root / str(side))
        if not Path(f"{FILTER_SIDES[-1]}.mat").exists():
            make_inputs(photographs, side)
        for case in (case for case in CASES if args.only in f"{case[0]} {case[1]}"):
            times = time_case(case, args.repeats)
            cells = " | ".join(f"{seconds:.2f}" if seconds < np.inf else "" for seconds in times)
            print(
                f"| {side} | {case[0]} | `{case[1]}` | {cells} | {min(times[1:]) / times[0]:.1f} |",
                flush=True,
            )


if __name__ == "__main__":
    main()
