"""Photographs of the demo's scene: three balls on a round table."""

from pathlib import Path

import numpy as np
from harness import ROOT, shoal


def photograph_demo(folder: Path, views: int, width: int) -> None:
    """Makes a COLMAP project with its pictures in images. The focal length is 1.3 times the width."""
    cameras = ["--orbit", views, "--up", "z", "--elevation", "25,37,50", "--distance", 3.4]
    lens = [
        "--size",
        f"{width}x{width * 3 // 4}",
        "--fov",
        2 * np.degrees(np.arctan(1 / 2.6)),
        "--samples",
        2,
    ]
    lighting = ["--ambient", 0.7, "--background", "160,185,210"]
    shoal("render", ROOT / "jobs/demo-scene.x3d", *cameras, *lens, *lighting, "-o", folder / "images")
    (folder / "images/sparse").rename(folder / "sparse")
