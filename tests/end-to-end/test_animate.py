"""Keyframe animation, against an evaluation in NumPy and SciPy."""

import re
from pathlib import Path

import numpy as np
import pytest
import tifffile
from datasets import Array
from harness import assert_same_bits, read_group, reference_data, refusal, shoal
from meshes import columns, read_ply
from scipy.spatial.transform import Rotation, Slerp

KEYS = [0.125, 0.5, 0.5, 0.875]
VALUES = np.random.default_rng(1).normal(size=(4, 4, 3)).round(3)
TURNS = np.array([[0, 0, 1, 0.3], [1, 2, 2, 5.5], [0, 1, 0, 1]])
MODEL = f"""#VRML V2.0 utf8
DEF Part Shape {{ geometry IndexedFaceSet {{ coord DEF Skin Coordinate {{ }}
  coordIndex [0 1 2 -1 0 2 3] creaseAngle 2 }} }}
Shape {{ geometry IndexedFaceSet {{ coord USE Skin coordIndex [1 3 2] }} }}
Transform {{ translation 1 2 3 center 0.5 0 0 rotation 0 3 4 0.7 scale 2 1 -0.5 scaleOrientation 1 0 0 0.4
  children DEF Arm Transform {{ children USE Part }} }}
Shape {{ geometry IndexedFaceSet {{ coord Coordinate {{ point [0 0 0, 1 0 0, 0 1 0] }}
  coordIndex [0 1 2] }} }}
DEF Morph CoordinateInterpolator {{ key {KEYS} keyValue {VALUES.ravel().tolist()} }}
DEF Turn OrientationInterpolator {{ key [0 0.5 1] keyValue {TURNS.ravel().tolist()} }}
DEF Slide PositionInterpolator {{ key [0 1] keyValue [0 0 0, 1 0 2] }}
DEF Back ScalarInterpolator {{ key [0 1] keyValue [1 0] }}
DEF Clock TimeSensor {{ loop TRUE }}
ROUTE Clock.fraction_changed TO Back.set_fraction
ROUTE Back.value_changed TO Morph.set_fraction
ROUTE Morph.value_changed TO Skin.set_point
ROUTE Turn . value_changed TO Arm . rotation
ROUTE Slide.value_changed TO Arm.translation
"""


def interpolate(keys: Array, values: Array, fraction: float) -> Array:
    """At a repeated key, NumPy takes the later value."""
    return np.array(
        [np.interp(fraction, keys, column) for column in values.reshape(len(keys), -1).T]
    ).reshape(-1, 3)


def turn(*axis_and_angle: float) -> Rotation:
    axis = np.array(axis_and_angle[:3])
    return Rotation.from_rotvec(axis / np.linalg.norm(axis) * axis_and_angle[3])


def expected_points(fraction: float, of_morph: float) -> Array:
    skin, clamped = interpolate(np.array(KEYS), VALUES, of_morph), np.clip(fraction, 0, 1)
    arm = Slerp([0, 0.5, 1], Rotation.concatenate([turn(*row) for row in TURNS]))(clamped).apply(
        skin
    ) + clamped * np.array([1, 0, 2])
    scaled = turn(1, 0, 0, 0.4).apply(turn(1, 0, 0, -0.4).apply(arm - [0.5, 0, 0]) * [2, 1, -0.5])
    return np.vstack(
        [skin, turn(0, 3, 4, 0.7).apply(scaled) + np.array([1.5, 2, 3]), [[0, 0, 0], [1, 0, 0], [0, 1, 0]]]
    )


@pytest.fixture
def model(tmp_path: Path) -> Path:
    (tmp_path / "model.wrl").write_text(MODEL)
    return tmp_path / "model.wrl"


def test_frames_follow_the_standard_on_any_number_of_ranks(model: Path, tmp_path: Path) -> None:
    assert "--clock" in shoal("animate", model, "--frames", 17, "-o", tmp_path / "one.h5").stderr
    frames = read_group(tmp_path / "one.h5", "frames")
    np.testing.assert_array_equal(frames["fraction"], np.linspace(0, 1, 17))
    np.testing.assert_allclose(
        frames["vertices"], [expected_points(f, f) for f in frames["fraction"]], atol=1e-13
    )
    assert read_group(tmp_path / "one.h5", "mesh")["triangles"].tolist() == [
        [0, 1, 2],
        [0, 2, 3],
        [1, 3, 2],
        [4, 5, 6],
        [4, 6, 7],
        [8, 9, 10],
    ]
    assert shoal("info", tmp_path / "one.h5", "--json").summary["complete"]

    shoal("animate", model, "--frames", 17, "-o", tmp_path / "three.h5", ranks=3)
    assert_same_bits(read_group(tmp_path / "three.h5", "frames"), frames)
    shoal("animate", model, "--frames", 2, "-o", tmp_path / "frame.ply", ranks=3)
    np.testing.assert_array_equal(columns(read_ply(tmp_path / "frame-0001.ply")[0]), frames["vertices"][-1])
    (tmp_path / "frame-0000.ply").unlink()
    assert "frame-0001.ply exists" in refusal("animate", model, "--frames", 2, "-o", tmp_path / "frame.ply")


@pytest.mark.parametrize("fraction", [-3, 0.3, 7])
def test_a_fraction_of_the_clock_goes_through_the_routes(
    model: Path, fraction: float, tmp_path: Path
) -> None:
    assert shoal("animate", model, "--fraction", fraction, "--clock", "-o", tmp_path / "a.obj").stderr == ""
    rows = np.loadtxt(tmp_path / "a.obj", usecols=(1, 2, 3))
    np.testing.assert_allclose(rows[:11], expected_points(fraction, 1 - fraction), atol=1e-13)
    assert rows[-1].tolist() == [9, 10, 11]


def test_rendered_frames_show_the_animated_mesh(model: Path, tmp_path: Path) -> None:
    words = [
        "--frames",
        3,
        "--orbit",
        2,
        "--size",
        "64x48",
        "--depth",
        "--cube",
        "0.13,0.23,1",
        "--cube-size",
        16,
    ]
    for ranks in 1, 4:
        shoal("render", model, *words, "-o", tmp_path / str(ranks), ranks=ranks)
    for path in (tmp_path / "1").rglob("*.*"):
        assert path.read_bytes() == (tmp_path / "4" / path.relative_to(tmp_path / "1")).read_bytes(), path
    shoal("animate", model, "--fraction", 1, "-o", tmp_path / "last.ply")
    last, still = tmp_path / "1/frame-0002", tmp_path / "still"
    shoal("render", tmp_path / "last.ply", "--views", last, *words[6:], "-o", still)
    for name, read in ("orbit-0001.depth.tif", tifffile.imread), ("cubes.depth.npy", np.load):
        assert np.isfinite(read(still / name)).any()
        np.testing.assert_allclose(read(last / name), read(still / name), 1e-6)


def numbers_of(text: str, node: str, field: str) -> Array:
    found = re.search(node + r".*?\b" + field + r"(?:='|\s*\[)([^'\]]*)", text, re.DOTALL)
    assert found
    return np.array(found[1].replace(",", " ").split(), float)


@pytest.mark.parametrize("name", ["DolphinMorpher.x3d", "worm_crawl.x3dv", "coordmorph_ifs.wrl"])
def test_public_animations(name: str, tmp_path: Path) -> None:
    source = reference_data(f"x3d/{name}")
    text = re.sub(r"#.*", "", source.read_text())
    keys, values = (numbers_of(text, "CoordinateInterpolator", field) for field in ("key", "keyValue"))
    fractions = np.linspace(0, 1, 101)
    for words in [], ["--clock"]:
        if words and "Dolphin" in name:
            times, retimed = (numbers_of(text, "ScalarInterpolator", field) for field in ("key", "keyValue"))
            fractions = np.interp(fractions, times, retimed)
        expected = np.concatenate([interpolate(keys, values, fraction) for fraction in fractions])
        if "Dolphin" in name:
            expected = turn(0, 1, 0, 1.57).apply(0.1 * expected) + np.array([0.12, -0.22, 0])
        shoal("animate", source, "--frames", 101, *words, "-o", tmp_path / "a.h5", "--force")
        np.testing.assert_allclose(
            read_group(tmp_path / "a.h5", "frames")["vertices"].reshape(-1, 3), expected, 0, 1e-13
        )


@pytest.mark.parametrize(
    ("old", "new", "cause"),
    [
        ("key [0.125, 0.5,", "key [0.125, 0.1,", "the keys of Morph decrease: key 1"),
        ("key [0.125,", "key [0, 0.125,", "5 keys and 16 values"),
        ("Coordinate { }", "Coordinate { point [0 0 0] }", "each of the 1 points of Skin"),
        ("key [0 1] keyValue [0 0 0,", "key [0 1] keyValue [", "2 keys and 1 values"),
        ("TO Skin", "TO Skim", "'Skim', which has no DEF"),
        ("ROUTE Clock", "ROUTE Back", "circle"),
        ("Slide PositionInterpolator", "Slide Script", "from Script to the translation"),
    ],
)
def test_bad_keys_and_routes_are_refused(model: Path, old: str, new: str, cause: str, tmp_path: Path) -> None:
    model.write_text(MODEL.replace(old, new))
    message = refusal("animate", model, "--fraction", 0, "-o", tmp_path / "a.obj")
    assert "model.wrl: line " in message and cause in message
