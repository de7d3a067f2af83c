"""shoal reconstruct refuses bad photographs and boxes before its long work, on any number of ranks."""

from pathlib import Path

import numpy as np
import pytest
from datasets import View, noise, save, write_colmap_text, write_images
from harness import refusal


@pytest.fixture
def folder(tmp_path: Path) -> Path:
    """Four cameras in a row, which look along z."""
    views = [View(f"{i}.jpg", np.array([1.0, 0, 0, 0]), np.array([0.2 * i, 0, 0])) for i in range(4)]
    write_colmap_text(tmp_path, views)
    write_images(tmp_path, views)
    return tmp_path


def refuse(folder: Path, *options: object, ranks: int = 1) -> str:
    message = refusal("reconstruct", folder, "-o", folder / "scene.h5", "--quiet", *options, ranks=ranks)
    assert not any(folder.glob("scene.h5*"))
    return message


def test_an_image_of_the_wrong_size(folder: Path) -> None:
    save(folder / "images/2.jpg", noise(3)[1:])
    assert "2.jpg is 40 by 29" in refuse(folder, ranks=2)


@pytest.mark.parametrize(("name", "ranks"), [("3.jpg", 2), ("0.jpg", 1)], ids=["used", "held out"])
def test_an_image_whose_header_alone_is_sound(folder: Path, name: str, ranks: int) -> None:
    path = folder / "images" / name
    path.write_bytes(path.read_bytes()[:-200])
    assert f"{name}: cannot decode" in refuse(folder, "--holdout", 4, ranks=ranks)


def test_a_box_behind_the_cameras(folder: Path) -> None:
    assert "no camera sees the box" in refuse(folder, "--box", "-1,-1,-3,1,1,-2")


def test_a_scene_is_not_written_under_the_name_of_a_mesh(folder: Path) -> None:
    assert "shoal export" in refusal("reconstruct", folder, "-o", folder / "scene.ply")
