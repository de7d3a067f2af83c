"""Every camera format gives the rays that its documentation describes, or says what is wrong."""

import json
import re
from collections.abc import Callable
from pathlib import Path
from typing import Any

import datasets
import numpy as np
import pytest
from datasets import HEIGHT, MODELS, WIDTH, View, probe, probe_refusal, random_views, write_images
from harness import reference_data

Writer = Callable[[Path, list[View]], None]
TEXT_WRITERS: list[Writer] = [
    datasets.write_colmap_text,
    datasets.write_transforms,
    datasets.write_middlebury,
    datasets.write_vxl,
]
WRITERS: list[Writer] = [*TEXT_WRITERS, datasets.write_colmap_binary]
NAMES = ("c.png", "a b.png", "b.JPG")


def make(folder: Path, writer: Writer, *names: str, model: str = "PINHOLE") -> list[View]:
    views = random_views(*(names or NAMES), model=model)
    write_images(folder, views)
    writer(folder, views)
    return views


def assert_cameras(found: dict[str, Any], views: list[View]) -> None:
    pixels = [[WIDTH * x / 2, HEIGHT * y / 2] for y in range(3) for x in range(3)]
    for read, view in zip(found["views"], sorted(views, key=lambda view: view.name), strict=True):
        assert (read["stem"], read["width"], read["height"]) == (view.name.rsplit(".", 1)[0], WIDTH, HEIGHT)
        np.testing.assert_allclose(read["centre"], view.centre, rtol=0, atol=1e-8)
        np.testing.assert_allclose(view.project(np.reshape(read["rays"], (9, 3))), pixels, atol=1e-4)


def replace(path: Path, old: str, new: str) -> None:
    assert old in path.read_text()
    path.write_text(path.read_text().replace(old, new, 1))


@pytest.mark.parametrize("writer", WRITERS)
def test_each_format_gives_the_same_cameras(tmp_path: Path, writer: Writer) -> None:
    views = make(tmp_path, writer)
    found = probe(tmp_path)
    assert_cameras(found, views)
    assert found["warning"] == ""


@pytest.mark.parametrize("writer", WRITERS)
def test_map_coordinates_keep_their_digits(tmp_path: Path, writer: Writer) -> None:
    views = make(tmp_path, writer)
    for view in views:
        view.centre += [5e5, 4e6, 300]
    writer(tmp_path, views)
    assert_cameras(probe(tmp_path), views)


@pytest.mark.parametrize("writer", [datasets.write_colmap_text, datasets.write_colmap_binary])
@pytest.mark.parametrize("model", MODELS)
def test_colmap_models(tmp_path: Path, writer: Writer, model: str) -> None:
    views = make(tmp_path, writer, model=model)
    assert_cameras(probe(tmp_path), views)


@pytest.mark.parametrize("model", ["OPENCV", "OPENCV_FISHEYE", "FULL_OPENCV"])
def test_transforms_models(tmp_path: Path, model: str) -> None:
    views = make(tmp_path, datasets.write_transforms, model=model)
    assert_cameras(probe(tmp_path), views)


def test_synthetic_transforms_take_their_size_from_the_images(tmp_path: Path) -> None:
    make(tmp_path, datasets.write_transforms, "r_0.png")
    frame = {"file_path": "./images/r_0", "transform_matrix": np.eye(4).tolist()}
    (tmp_path / "transforms.json").write_text(json.dumps({"camera_angle_x": 1.0, "frames": [frame]}))
    (view,) = probe(tmp_path)["views"]
    assert (view["stem"], view["width"], view["height"]) == ("r_0", WIDTH, HEIGHT)
    np.testing.assert_allclose(view["rays"][9:12], [-np.sin(0.5), 0, -np.cos(0.5)], atol=1e-6)


EDITS: dict[str, Callable[[str], str]] = {
    "windows": lambda text: "\ufeff" + text.replace("\n", "\r\n"),
    "old mac": lambda text: text.replace("\n", "\r"),
    "no blank lines": lambda text: re.sub("\n+", "\n", text).rstrip(),
    "more white space": lambda text: text.replace("\n", " \t\n\n  "),
    "tabs": lambda text: re.sub(r"(?<=\d) (?=[-\d])", "\t", text),
}


@pytest.mark.parametrize("writer", TEXT_WRITERS)
@pytest.mark.parametrize("edit", EDITS)
def test_files_as_editors_save_them(tmp_path: Path, writer: Writer, edit: str) -> None:
    make(tmp_path, writer)
    clean = probe(tmp_path)
    for path in [*tmp_path.rglob("*.txt"), *tmp_path.rglob("*.json")]:
        path.write_bytes(EDITS[edit](path.read_text()).encode())
    assert probe(tmp_path) == clean


def test_numbers_in_quotes_count_as_numbers(tmp_path: Path) -> None:
    views = make(tmp_path, datasets.write_transforms)
    replace(tmp_path / "transforms.json", "35.0", '"35.0"')
    assert_cameras(probe(tmp_path), views)


def test_an_image_with_very_many_keypoints(tmp_path: Path) -> None:
    views = make(tmp_path, datasets.write_colmap_text)
    replace(
        tmp_path / "sparse/0/images.txt", "1.5 2.5 -1 ", "1234.5678901234567 1234.5678901234567 -1 " * 100_000
    )
    assert_cameras(probe(tmp_path), views)


@pytest.mark.parametrize("place", ["sparse", "sparse/0", "sparse/0/cameras.bin"])
def test_a_model_finds_the_images_above_it(tmp_path: Path, place: str) -> None:
    make(tmp_path, datasets.write_colmap_binary)
    assert probe(tmp_path / place) == probe(tmp_path)


def test_a_text_model_that_is_named_is_read_beside_a_binary_one(tmp_path: Path) -> None:
    binary, text = make(tmp_path, datasets.write_colmap_binary), random_views("c.png")
    datasets.write_colmap_text(tmp_path, text)
    assert_cameras(probe(tmp_path), binary)
    assert_cameras(probe(tmp_path / "sparse/0/images.txt"), text)


def test_the_fingerprint_follows_content_and_not_place(tmp_path: Path) -> None:
    views = random_views(*NAMES)
    points = np.random.default_rng(3).normal(size=(30, 3))
    write_images(tmp_path / "one", views)
    datasets.write_colmap_text(tmp_path / "one", views, points)
    datasets.write_colmap_binary(tmp_path / "two", views, points[::-1])
    first = probe(tmp_path / "one")
    assert first["points"] == 30
    assert probe(tmp_path / "two", "--images", tmp_path / "one/images") == first
    datasets.save(tmp_path / "one/images/c.png", 255 - datasets.noise(3))
    assert probe(tmp_path / "one")["fingerprint"] != first["fingerprint"]


def test_stems_are_distinct_and_stay_in_the_output_folder(tmp_path: Path) -> None:
    names = ["../../up.png", "/abs/x.png", "a.jpg", "a.png", "left/1.png", "right\\1.png"]
    datasets.write_colmap_text(tmp_path, random_views(*names))
    stems = [view["stem"] for view in probe(tmp_path, "--cameras-only")["views"]]
    assert stems == ["up", "abs/x", "a.jpg", "a.png", "left/1", "right/1"]


@pytest.mark.parametrize("writer", WRITERS)
def test_absent_images_are_skipped_unless_only_cameras_are_needed(tmp_path: Path, writer: Writer) -> None:
    views = make(tmp_path, writer)
    (tmp_path / "images/c.png").unlink()
    found = probe(tmp_path)
    assert_cameras(found, views[1:])
    assert "skipped 1 of 3" in found["warning"]
    assert_cameras(probe(tmp_path, "--cameras-only"), views)
    for view in views[1:]:
        (tmp_path / "images" / view.name).unlink()
    assert "--images" in probe_refusal(tmp_path)


def test_vxl_cameras_pair_with_images_in_order_where_names_differ(tmp_path: Path) -> None:
    views = random_views("frame10.png", "frame9.png")
    write_images(tmp_path, views)
    datasets.write_vxl(tmp_path, random_views("camera10.png", "camera9.png"))
    found = probe(tmp_path)
    assert_cameras(found, views)
    assert "in order" in found["warning"]


@pytest.mark.parametrize(
    ("writer", "file", "old", "new", "cause"),
    [
        (
            datasets.write_colmap_text,
            "sparse/0/cameras.txt",
            "PINHOLE",
            "FOV",
            "line 2: the camera model FOV",
        ),
        (datasets.write_colmap_text, "sparse/0/cameras.txt", " 14.5", "", "line 2: it ends"),
        (datasets.write_colmap_text, "sparse/0/cameras.txt", " 14.5", " 14.5 0.1", "there are more"),
        (datasets.write_colmap_text, "sparse/0/cameras.txt", "21.25", "21,25", "decimal points"),
        (datasets.write_colmap_text, "sparse/0/cameras.txt", "35.0", "nan", "'nan' is not a finite"),
        (datasets.write_colmap_text, "sparse/0/cameras.txt", "35.0", "-35", "focal length"),
        (datasets.write_colmap_text, "sparse/0/cameras.txt", " 40 ", " 4000000 ", "limits"),
        (datasets.write_colmap_text, "sparse/0/cameras.txt", "87 ", "90 ", "camera 90 twice"),
        (datasets.write_colmap_text, "sparse/0/images.txt", " 90 ", " 5 ", "c.png has camera 5"),
        (datasets.write_transforms, "transforms.json", "PINHOLE", "EQUIRECTANGULAR", "EQUIRECTANGULAR"),
        (datasets.write_transforms, "transforms.json", "35.0", '"wide"', "fl_x"),
        (datasets.write_transforms, "transforms.json", "transform_matrix", "pose", "frames[0]"),
        (datasets.write_transforms, "transforms.json", "b.JPG", "c.png", "c.png twice"),
        (datasets.write_middlebury, "set_par.txt", "3\n", "4\n", "says 4 views"),
        (datasets.write_middlebury, "set_par.txt", " 0 0 1 -0.", " 0 0 1 -9.", "not a rotation"),
        (datasets.write_vxl, "cams/c.txt", "0 0 1\n", "", "there are 18"),
        (datasets.write_vxl, "cams/c.txt", "0 0 1\n", "0 0 1\n0 0 0\n", "there is more"),
    ],
)
def test_faults_are_named(tmp_path: Path, writer: Writer, file: str, old: str, new: str, cause: str) -> None:
    make(tmp_path, writer)
    replace(tmp_path / file, old, new)
    message = probe_refusal(tmp_path / file if "twice" in cause else tmp_path)
    assert file in message and cause in message


@pytest.mark.parametrize("part", ["cameras", "images", "points3D"])
def test_a_binary_model_cut_short_anywhere_is_refused(tmp_path: Path, part: str) -> None:
    views = random_views("a.png", "b.png")
    write_images(tmp_path, views)
    datasets.write_colmap_binary(tmp_path, views, np.ones((2, 3)))
    path = tmp_path / f"sparse/0/{part}.bin"
    whole = path.read_bytes()
    for length in np.linspace(1, len(whole) - 1, 25).astype(int):
        path.write_bytes(whole[:length])
        assert f"{part}.bin: it is shorter" in probe_refusal(tmp_path)


def test_an_unsupported_binary_model_is_named(tmp_path: Path) -> None:
    make(tmp_path, datasets.write_colmap_binary)
    path = tmp_path / "sparse/0/cameras.bin"
    path.write_bytes(path.read_bytes()[:12] + b"\x07" + path.read_bytes()[13:])
    assert "FOV is not supported" in probe_refusal(tmp_path)


def test_photographs_alone_are_no_data_set(tmp_path: Path) -> None:
    write_images(tmp_path, random_views(*NAMES))
    assert "holds no cameras" in probe_refusal(tmp_path)
    assert "holds no cameras" in probe_refusal(next(tmp_path.rglob("*.png")))
    (tmp_path / "notes.txt").write_text("Taken on 4 May")
    assert "holds no cameras" in probe_refusal(tmp_path)


def test_fountain_has_the_same_cameras_in_two_formats() -> None:
    folder = reference_data("scenes/fountain")
    for colmap, vxl in zip(probe(folder)["views"], probe(folder / "vxl_cams")["views"], strict=True):
        np.testing.assert_allclose(colmap["centre"], vxl["centre"], atol=1e-4)
        np.testing.assert_allclose(colmap["rays"], vxl["rays"], atol=1e-5)
