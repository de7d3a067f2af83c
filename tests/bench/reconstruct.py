"""Measures the figures of docs/reconstruction.md, and prints a JSON object for each.

It needs NumPy and Pillow. Options that it does not know go to shoal.
"""

import argparse
import json
import subprocess
from collections.abc import Iterator
from dataclasses import dataclass
from pathlib import Path
from typing import Any

import numpy as np
from loop import make_rock
from PIL import Image

ROOT = Path(__file__).resolve().parents[2]
TEMPLE = ["--box=-0.023121,-0.038009,-0.091940,0.078626,0.121636,-0.017395", "--holdout", 8]
FIGURES = """device views resolution cells vertices psnr ssim object_psnr update_seconds device_bytes
    largest_share update_bytes_exchanged bytes_exchanged device_seconds compute_seconds seconds"""

Rows = Iterator[tuple[str, dict[str, Any]]]


@dataclass
class Bench:
    program: Path
    data: Path
    output: Path
    options: list[str]

    def shoal(self, command: str, source: Path, name: str, *words: object, ranks: int = 1) -> dict[str, Any]:
        launcher = ["mpirun", "--oversubscribe", "-n", ranks] if ranks > 1 else []
        line = [*launcher, self.program, command, source, "-o", self.output / name, *words, *self.options]
        summary = json.loads(subprocess.check_output([*map(str, line), "--json", "--quiet", "--force"]))
        return {key: summary[key] for key in FIGURES.split() if key in summary}

    def temple(self, name: str, resolution: int, *words: object, ranks: int = 1) -> dict[str, Any]:
        words = (*TEMPLE, "--resolution", resolution, *words)
        return self.shoal("reconstruct", self.data / "templeRing", name, *words, ranks=ranks)


def enlarge(source: Path, target: Path, factor: int) -> None:
    """Copies a Middlebury data set with larger pictures."""
    target.mkdir(exist_ok=True)
    count, *lines = next(source.glob("*_par.txt")).read_text().strip().splitlines()
    rows = [count]
    for name, *numbers in map(str.split, lines):
        picture = Image.open(source / name)
        picture.resize((factor * picture.width, factor * picture.height)).save(target / name, quality=95)
        values = np.array(numbers, float)
        values[:6] *= factor
        values[[2, 5]] += (factor - 1) / 2
        rows.append(" ".join([name, *map(str, values)]))
    (target / "enlarged_par.txt").write_text("\n".join(rows) + "\n")


def temple(bench: Bench) -> Rows:
    yield "draft", bench.temple("temple.h5", 256, "--quality", "draft")
    yield "normal", bench.temple("temple.h5", 256)
    views = bench.data / "templeRing"
    yield "render", bench.shoal("render", bench.output / "temple.h5", "temple", "--views", views)


def updates(bench: Bench) -> Rows:
    for resolution in 256, 512:
        yield f"online {resolution}", bench.temple("inferred.h5", resolution, "--no-fit")
    yield "messages 256", bench.temple("inferred.h5", 256, "--no-fit", "--update", "messages")
    enlarge(bench.data / "templeRing", bench.output / "enlarged", 3)
    words = [*TEMPLE, "--resolution", 512, "--no-fit"]
    yield "online 512, enlarged", bench.shoal("reconstruct", bench.output / "enlarged", "inferred.h5", *words)


def scenes(bench: Bench) -> Rows:
    for name in "fountain", "sceaux", "fox":
        yield name, bench.shoal("reconstruct", bench.data / name, f"{name}.h5", "--holdout", 8)


def ranks(bench: Bench) -> Rows:
    for count in 1, 2, 3, 4:
        yield str(count), bench.temple("ranks.h5", 256, "--quality", "draft", ranks=count)


def large(bench: Bench) -> Rows:
    photographs = bench.output / "large"
    if not photographs.exists():
        cameras = ["--orbit", 200, "--elevation", "0,20,40", "--size", "3266x2450"]
        bench.shoal("render", make_rock(bench.output, 1, 2048), "large", *cameras)
    yield "2048", bench.shoal("reconstruct", photographs, "large.h5", "--resolution", 2048, "--holdout", 100)


PARTS = {part.__name__: part for part in (temple, updates, scenes, ranks, large)}


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, allow_abbrev=False)
    parser.add_argument("data", type=Path, help="the folder that holds the scenes")
    parser.add_argument("--parts", nargs="+", choices=PARTS, default=list(PARTS))
    parser.add_argument("--shoal", type=Path, default=ROOT / "build/shoal")
    parser.add_argument("--output", type=Path, default=ROOT / "build/reconstructions")
    given, options = parser.parse_known_args()
    given.output.mkdir(parents=True, exist_ok=True)
    for part in given.parts:
        for case, figures in PARTS[part](Bench(given.shoal, given.data, given.output, options)):
            print(json.dumps({"part": part, "case": case, **figures}), flush=True)


if __name__ == "__main__":
    main()
