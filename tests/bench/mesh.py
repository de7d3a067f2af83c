"""Measures the figures of docs/meshes.md, and prints a JSON object for each.

It needs NumPy and Pillow. Embree runs beside shoal if embree-probe lies beside it, as it does after
jobs/setup --tests. Options that it does not know go to shoal.
"""

import argparse
import json
import os
import subprocess
import sys
import tempfile
from collections.abc import Iterator
from dataclasses import dataclass
from pathlib import Path
from typing import Any

import numpy as np
from PIL import Image

ROOT = Path(__file__).resolve().parents[2]
sys.path.append(str(ROOT / "tests/end-to-end"))
from meshes import ball, lumps, mottle, write_obj, write_ply  # noqa: E402

Rows = Iterator[tuple[str, dict[str, Any]]]


@dataclass
class Bench:
    program: Path
    folder: Path
    views: int
    repeats: int
    options: list[str]

    def best(
        self, line: list[object], key: str = "compute_seconds", env: dict[str, str] | None = None
    ) -> Any:
        runs = [
            subprocess.check_output(list(map(str, line)), env=os.environ | (env or {}))
            for _ in range(self.repeats)
        ]
        return min(map(json.loads, runs), key=lambda run: run[key])

    def shoal(self, *words: object, key: str = "compute_seconds", env: dict[str, str] | None = None) -> Any:
        return self.best([self.program, *words, *self.options, "--json", "--quiet", "--force"], key, env)

    def render(
        self, mesh: str, *words: object, key: str = "compute_seconds", env: dict[str, str] | None = None
    ) -> Any:
        return self.shoal(
            "render",
            self.folder / mesh,
            "--size",
            "3840x2160",
            *words,
            "-o",
            self.folder / "views",
            key=key,
            env=env,
        )


def make_meshes(folder: Path) -> None:
    """A million triangles each: one rock, and a cloud of 1,300 that hide each other."""
    if (folder / "cloud.ply").exists():
        return
    directions, triangles, uvs = ball(289)
    points = lumps(directions, 1, octaves=6).astype(np.float32)
    write_ply(folder / "rock.ply", points, triangles)
    write_obj(folder / "rock.obj", points, triangles, uvs)
    Image.fromarray(mottle(1536, 1024, 1)).save(folder / "rock.png")
    directions, triangles, _ = ball(8)
    places = np.random.default_rng(2).uniform(-30, 30, (1300, 3))
    points = np.concatenate([lumps(directions, seed) + place for seed, place in enumerate(places)])
    write_ply(
        folder / "cloud.ply",
        points.astype(np.float32),
        np.concatenate([triangles + i * len(directions) for i in range(len(places))]),
    )


def rays(bench: Bench) -> Rows:
    probe = bench.program.with_name("embree-probe")
    for name, mesh, *framing in [
        ("rock", "rock.ply"),
        ("rock, filling the picture", "rock.ply", "--distance", "2.3"),
        ("rock, textured, filling the picture", "rock.obj", "--distance", "2.3"),
        ("cloud", "cloud.ply", "--distance", "80"),
    ]:
        figures = {}
        for label, words in ("default", []), ("no_shadows", ["--no-shadows"]):
            run = bench.render(mesh, "--orbit", bench.views, *framing, *words)
            figures[label] = run["primary_rays"] / run["compute_seconds"]
            figures[f"{label}_kernels"] = run["primary_rays"] / run["device_seconds"]
        for way in ("single", "packets") if probe.exists() else ():
            peer = bench.best([probe, bench.folder / mesh, bench.folder / "views", os.devnull, way])
            figures[f"embree_{way}"] = run["primary_rays"] / peer["compute_seconds"]
        yield name, {label: float(f"{rate:.3g}") for label, rate in figures.items()}


def startup(bench: Bench) -> Rows:
    key = "first_step_seconds"
    for mesh in "rock.ply", "rock.obj":
        bench.render(mesh)
        run = bench.render(mesh, key=key)
        cold = bench.render(mesh, key=key, env={"POCL_KERNEL_CACHE": "0", "CUDA_CACHE_DISABLE": "1"})
        yield (
            mesh,
            {
                "device": run["device"],
                key: run[key],
                "seconds": run["seconds"],
                "with_cold_caches": cold[key],
            },
        )


def distance(bench: Bench) -> Rows:
    random = np.random.default_rng(3)
    directions = random.normal(size=(1_000_000, 3))
    near = lumps(directions / np.linalg.norm(directions, axis=1)[:, None], 1, octaves=6)
    for name, points in (
        ("near", near + random.normal(0, 0.01, near.shape)),
        ("all over", random.uniform(-2, 2, near.shape)),
    ):
        np.save(bench.folder / "points.npy", points)
        run = bench.shoal("distance", bench.folder / "points.npy", bench.folder / "rock.ply")
        yield name, {key: run[key] for key in ("points", "device_seconds", "compute_seconds", "seconds")}


PARTS = {part.__name__: part for part in (rays, startup, distance)}


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, allow_abbrev=False)
    parser.add_argument("--parts", nargs="+", choices=PARTS, default=list(PARTS))
    parser.add_argument("--views", type=int, default=8)
    parser.add_argument("--repeats", type=int, default=3, help="of which the best counts")
    parser.add_argument("--shoal", type=Path, default=ROOT / "build/shoal")
    parser.add_argument("--output", type=Path, help="keeps the meshes for the next run")
    given, options = parser.parse_known_args()
    with tempfile.TemporaryDirectory() as temporary:
        folder = given.output or Path(temporary)
        folder.mkdir(parents=True, exist_ok=True)
        make_meshes(folder)
        for part in given.parts:
            for case, figures in PARTS[part](Bench(given.shoal, folder, given.views, given.repeats, options)):
                print(json.dumps({"part": part, "case": case, **figures}), flush=True)


if __name__ == "__main__":
    main()
