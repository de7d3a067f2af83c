"""Writes data sets in each format, and shows what the readers make of them."""

import json
import struct
import subprocess
from dataclasses import dataclass
from pathlib import Path
from typing import Any

import numpy as np
from harness import PROGRAM
from numpy.typing import NDArray
from PIL import Image

Array = NDArray[Any]
WIDTH, HEIGHT = 40, 30

# COLMAP's id and parameters for each model. "f" is both focal lengths.
MODELS = {
    "SIMPLE_PINHOLE": (0, "f cx cy"),
    "PINHOLE": (1, "fx fy cx cy"),
    "SIMPLE_RADIAL": (2, "f cx cy k1"),
    "RADIAL": (3, "f cx cy k1 k2"),
    "OPENCV": (4, "fx fy cx cy k1 k2 p1 p2"),
    "OPENCV_FISHEYE": (5, "fx fy cx cy k1 k2 k3 k4"),
    "FULL_OPENCV": (6, "fx fy cx cy k1 k2 p1 p2 k3 k4 k5 k6"),
    "SIMPLE_RADIAL_FISHEYE": (8, "f cx cy k1"),
    "RADIAL_FISHEYE": (9, "f cx cy k1 k2"),
    "THIN_PRISM_FISHEYE": (10, "fx fy cx cy k1 k2 p1 p2 k3 k4 sx1 sy1"),
    "SIMPLE_FISHEYE": (14, "f cx cy"),
    "FISHEYE": (15, "fx fy cx cy"),
}
TERMS = {"f": 35.0, "fx": 35.0, "fy": 37.0, "cx": 21.25, "cy": 14.5, "p1": 0.004, "p2": -0.007}
TERMS |= {"k1": -0.12, "k2": 0.05, "k3": -0.02, "k4": 0.03, "k5": 0.01, "k6": -0.015}
TERMS |= {"sx1": 0.006, "sy1": -0.003}


@dataclass
class View:
    name: str
    quaternion: Array
    centre: Array
    model: str = "PINHOLE"

    @property
    def terms(self) -> dict[str, float]:
        return {name: TERMS[name] for name in MODELS[self.model][1].split()}

    @property
    def rotation(self) -> Array:
        w, x, y, z = self.quaternion
        cross = np.array([[0, -z, y], [z, 0, -x], [-y, x, 0]])
        return np.asarray(np.eye(3) + 2 * w * cross + 2 * cross @ cross)

    @property
    def translation(self) -> Array:
        return np.asarray(-self.rotation @ self.centre)

    def project(self, directions: Array) -> Array:
        """The pixels at which directions in the world land."""
        t = dict.fromkeys(TERMS, 0.0) | self.terms
        x, y, z = self.rotation @ directions.T
        scale = np.arctan2(np.hypot(x, y), z) / np.hypot(x, y) if "FISHEYE" in self.model else 1 / z
        u, v = x * scale, y * scale
        r2 = u * u + v * v
        gain = 1 + t["k1"] * r2 + t["k2"] * r2**2 + t["k3"] * r2**3
        if self.model == "FULL_OPENCV":
            gain /= 1 + t["k4"] * r2 + t["k5"] * r2**2 + t["k6"] * r2**3
        else:
            gain += t["k4"] * r2**4
        across = gain * u + 2 * t["p1"] * u * v + t["p2"] * (r2 + 2 * u * u) + t["sx1"] * r2
        down = gain * v + 2 * t["p2"] * u * v + t["p1"] * (r2 + 2 * v * v) + t["sy1"] * r2
        return np.stack([(t["f"] + t["fx"]) * across + t["cx"], (t["f"] + t["fy"]) * down + t["cy"]], 1)


def random_views(*names: str, model: str = "PINHOLE") -> list[View]:
    random = np.random.default_rng(1)
    turns = random.normal(size=(len(names), 4))
    return [
        View(name, turn / np.linalg.norm(turn), random.normal(size=3), model)
        for name, turn in zip(names, turns, strict=True)
    ]


def noise(*channels: int, most: int = 255) -> Array:
    return (
        np.random.default_rng(2)
        .integers(0, most + 1, (HEIGHT, WIDTH, *channels))
        .astype(np.min_scalar_type(most))
    )


def save(path: Path, pixels: Array, **options: Any) -> None:
    path.parent.mkdir(parents=True, exist_ok=True)
    Image.fromarray(pixels).save(path, **options)


def words(*parts: Any) -> str:
    return " ".join(str(value) for part in parts for value in np.ravel(part).tolist())


def write_colmap_text(folder: Path, views: list[View], points: Array | None = None) -> None:
    """Ids have gaps and fall. Only every other image has keypoints."""
    cameras, images = "# Cameras\n", "# Images\n"
    for i, view in enumerate(views):
        cameras += words(90 - 3 * i, view.model, WIDTH, HEIGHT, list(view.terms.values())) + "\n"
        images += words(70 - i, view.quaternion, view.translation, 90 - 3 * i, view.name) + "\n"
        images += "1.5 2.5 -1 " * (3 * (i % 2)) + "\n"
    rows = [] if points is None else [words(i, point, "1 2 3 0.5 70 0\n") for i, point in enumerate(points)]
    (folder / "sparse/0").mkdir(parents=True, exist_ok=True)
    for name, text in ("cameras", cameras), ("images", images), ("points3D", "".join(rows)):
        (folder / f"sparse/0/{name}.txt").write_text(text)


def write_colmap_binary(folder: Path, views: list[View], points: Array | None = None) -> None:
    cameras, images = [], []
    for i, view in enumerate(views):
        terms = list(view.terms.values())
        cameras.append(
            struct.pack(f"<IiQQ{len(terms)}d", 90 - 3 * i, MODELS[view.model][0], WIDTH, HEIGHT, *terms)
        )
        pose = struct.pack("<I7dI", 70 - i, *view.quaternion, *view.translation, 90 - 3 * i)
        images.append(pose + view.name.encode() + b"\0" + struct.pack("<Q", 50 * i) + bytes(24 * 50 * i))
    rows = (
        []
        if points is None
        else [struct.pack("<Q3d3BdQII", i, *point, 1, 2, 3, 0.5, 1, 70, 0) for i, point in enumerate(points)]
    )
    (folder / "sparse/0").mkdir(parents=True, exist_ok=True)
    for name, records in ("cameras", cameras), ("images", images), ("points3D", rows):
        (folder / f"sparse/0/{name}.bin").write_bytes(struct.pack("<Q", len(records)) + b"".join(records))


def write_transforms(folder: Path, views: list[View]) -> None:
    frames = []
    for view in views:
        matrix = np.eye(4)
        matrix[:3] = np.column_stack([view.rotation.T * [1, -1, -1], view.centre])
        frames.append({"file_path": f"./images/{view.name}", "transform_matrix": matrix.tolist()})
    lens = {{"fx": "fl_x", "fy": "fl_y"}.get(name, name): value for name, value in views[0].terms.items()}
    top = {"camera_model": views[0].model, "w": float(WIDTH), "h": HEIGHT, **lens, "frames": frames}
    (folder / "transforms.json").write_text(json.dumps(top, indent=1))


def krt(view: View) -> list[Any]:
    """K has whole numbers at the centres of pixels."""
    t = view.terms
    return [
        [t["fx"], 0, t["cx"] - 0.5],
        [0, t["fy"], t["cy"] - 0.5],
        [0, 0, 1],
        *view.rotation,
        view.translation,
    ]


def write_middlebury(folder: Path, views: list[View]) -> None:
    (folder / "set_par.txt").write_text(
        f"{len(views)}\n" + "".join(words(view.name, *krt(view)) + "\n" for view in views)
    )


def write_vxl(folder: Path, views: list[View]) -> None:
    for view in views:
        path = (folder / "cams" / view.name).with_suffix(".txt")
        path.parent.mkdir(exist_ok=True)
        path.write_text("\n".join(map(words, krt(view))))


def write_images(folder: Path, views: list[View]) -> None:
    for view in views:
        save(folder / "images" / view.name, noise(3))


def run_probe(*arguments: object, code: int) -> "subprocess.CompletedProcess[str]":
    program = Path(PROGRAM).with_name("dataset-probe")
    done = subprocess.run([program, *map(str, arguments)], capture_output=True, text=True, timeout=60)
    assert done.returncode == code, done.stderr
    return done


def probe(*arguments: object) -> dict[str, Any]:
    whole, *views = map(json.loads, run_probe(*arguments, code=0).stdout.splitlines())
    return dict(whole, views=views)


def probe_refusal(*arguments: object) -> str:
    return run_probe(*arguments, code=2).stderr
