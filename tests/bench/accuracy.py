"""Reconstructs public scenes, and compares meshes and depth maps with their reference geometry.

It needs NumPy, SciPy and Pillow. Options that it does not know go to shoal reconstruct. A scene that is
already in the output folder is not made again.
"""

import argparse
import json
import subprocess
import sys
from pathlib import Path
from typing import Any

import numpy as np
from numpy.typing import NDArray
from PIL import Image
from scipy.spatial import KDTree
from scipy.spatial.transform import Rotation

ROOT = Path(__file__).resolve().parents[2]
sys.path.append(str(ROOT / "tests/end-to-end"))
from meshes import columns, read_ply  # noqa: E402

Array = NDArray[Any]


def distances_to_mesh(points: Array, corners: Array) -> Array:
    """Exact among the 32 triangles whose centres are nearest, so never too small."""
    near = corners[KDTree(corners.mean(1)).query(points, 32)[1]] - points[:, None, None]
    edges = np.roll(near, -1, 2) - near
    along = np.clip(-(near * edges).sum(-1) / np.maximum((edges**2).sum(-1), 1e-30), 0, 1)
    to_edges = np.linalg.norm(near + along[..., None] * edges, axis=-1).min(-1)
    normals = np.cross(edges[:, :, 0], edges[:, :, 1])
    is_over = ((np.cross(near, edges) * normals[:, :, None]).sum(-1) > 0).all(-1)
    to_planes = np.abs((near[:, :, 0] * normals).sum(-1)) / np.maximum(
        np.linalg.norm(normals, axis=-1), 1e-30
    )
    return np.asarray(np.where(is_over, to_planes, to_edges).min(-1))


def rows_of(path: Path) -> list[list[str]]:
    return [line.split() for line in path.read_text().splitlines() if not line.startswith("#")]


def depth_errors_at_keypoints(model: Path, pictures: Path) -> Array:
    """Relative, for every observation of a COLMAP text model. NaN where no depth was rendered."""
    points = {int(row[0]): np.array(row[1:4], float) for row in rows_of(model / "points3D.txt")}
    rows, errors = rows_of(model / "images.txt"), []
    for pose, keypoints in zip(rows[::2], rows[1::2], strict=True):
        w, x, y, z, *translation = map(float, pose[1:8])
        seen = np.array(keypoints, float).reshape(-1, 3)
        seen = seen[seen[:, 2] >= 0]
        own = Rotation.from_quat([x, y, z, w]).apply([points[int(i)] for i in seen[:, 2]]) + translation
        depth = np.asarray(Image.open(pictures / f"{Path(pose[9]).stem}.depth.tif"))
        errors.append(np.abs(depth[seen[:, 1].astype(int), seen[:, 0].astype(int)] / own[:, 2] - 1))
    return np.concatenate(errors)


def judge_fountain(folder: Path, pictures: Path, mesh: Path) -> dict[str, Any]:
    vertices, triangles = read_ply(mesh)
    reference = columns(read_ply(folder / "reference_points.ply")[0])
    distances = distances_to_mesh(reference, columns(vertices)[triangles])
    errors = depth_errors_at_keypoints(folder / "sparse", pictures)
    return {
        "points_within_5_cm": np.mean(distances <= 0.05),
        "median_distance_m": np.median(distances),
        "depths_within_1_percent": np.mean(errors <= 0.01),
    }


def judge_motorcycle(folder: Path, pictures: Path, mesh: Path) -> dict[str, Any]:
    measured = np.asarray(Image.open(folder / "left_depth.png")) * 1e-4
    rendered = np.asarray(Image.open(pictures / "left.depth.tif"))[measured > 0]
    errors = np.abs(rendered / measured[measured > 0] - 1)
    return {
        "pixels_with_depth": np.mean(np.isfinite(errors)),
        "median_relative_error": np.nanmedian(errors),
        "depths_within_1_percent": np.mean(errors <= 0.01),
        "depths_within_5_percent": np.mean(errors <= 0.05),
    }


JUDGES = {"fountain": judge_fountain, "motorcycle": judge_motorcycle}


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, allow_abbrev=False)
    parser.add_argument("data", type=Path, help="the folder that holds the scenes")
    parser.add_argument("--scenes", nargs="+", choices=JUDGES, default=list(JUDGES))
    parser.add_argument("--shoal", default=ROOT / "build/shoal")
    parser.add_argument("--output", type=Path, default=ROOT / "build/accuracy")
    given, options = parser.parse_known_args()

    def shoal(*words: object) -> Any:
        return json.loads(subprocess.check_output([given.shoal, *map(str, words), "--json", "--quiet"]))

    given.output.mkdir(parents=True, exist_ok=True)
    for name in given.scenes:
        folder, pictures = given.data / name, given.output / name
        scene, mesh = pictures.with_suffix(".h5"), pictures.with_suffix(".ply")
        if not scene.exists():
            shoal("reconstruct", folder, "-o", scene, *options)
        shoal("render", scene, "--views", folder, "--depth", "-o", pictures, "--force")
        exported = shoal("export", scene, "-o", mesh, "--force")
        figures = {key: round(float(value), 4) for key, value in JUDGES[name](folder, pictures, mesh).items()}
        print(json.dumps({"scene": name, **figures, "export": exported}), flush=True)


if __name__ == "__main__":
    main()
