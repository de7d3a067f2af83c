"""Closes the loop: renders a textured mesh, reconstructs and exports it, and measures the result.

It prints one JSON object, with distances in cells, and needs NumPy and Pillow. Options that it does not
know go to shoal reconstruct.
"""

import argparse
import json
import subprocess
import sys
from pathlib import Path
from typing import Any

from PIL import Image

ROOT = Path(__file__).resolve().parents[2]
sys.path.append(str(ROOT / "tests/end-to-end"))
from meshes import ball, lumps, mottle, write_obj  # noqa: E402


def make_rock(folder: Path, seed: int, resolution: int) -> Path:
    directions, triangles, uvs = ball(96)
    Image.fromarray(mottle(3 * resolution, 2 * resolution, seed)).save(folder / "rock.png")
    return write_obj(folder / "rock.obj", lumps(directions, seed), triangles, uvs)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, allow_abbrev=False)
    parser.add_argument("--mesh", type=Path, help="default: a generated rock")
    parser.add_argument("--seed", type=int, default=1, help="of the rock")
    parser.add_argument("--resolution", type=int, default=512)
    parser.add_argument("--views", type=int, default=48)
    parser.add_argument("--render", default="", help="more options for shoal render: --render='--samples 2'")
    parser.add_argument("--shoal", type=Path, default=ROOT / "build/shoal")
    parser.add_argument("--output", type=Path, default=ROOT / "build/loop")
    given, options = parser.parse_known_args()
    given.output.mkdir(parents=True, exist_ok=True)
    views, scene, result = (given.output / name for name in ("views", "scene.h5", "result.ply"))
    mesh = given.mesh or make_rock(given.output, given.seed, given.resolution)

    def shoal(*words: object) -> Any:
        return json.loads(
            subprocess.check_output([given.shoal, *map(str, words), "--json", "--quiet", "--force"])
        )

    size = f"{given.resolution * 5 // 2}x{given.resolution * 15 // 8}"  # at 512 cells, render's default
    shoal("render", mesh, "--orbit", given.views, "--size", size, *given.render.split(), "-o", views)
    made = shoal("reconstruct", views, "--resolution", given.resolution, *options, "-o", scene)
    shoal("export", scene, "-o", result)
    cell = made["cell_size"]
    measured = shoal("distance", result, mesh, "--views", views, "--within", 2 * cell)
    figures = {key: measured[key] / cell for key in ("accuracy", "median_distance", "completeness_distance")}
    figures |= {key: measured[key] for key in ("completeness", "visible", "points")}
    figures |= {key: made[key] for key in ("resolution", "cell_size", "device", "compute_seconds")}
    print(json.dumps({"mesh": mesh.name, **figures}))


if __name__ == "__main__":
    main()
