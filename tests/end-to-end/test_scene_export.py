"""The mesh of the generated scene lies on its true surfaces, in the user's coordinates."""

import shutil
from pathlib import Path

import h5py
import numpy as np
import pytest
from datasets import Array
from demo_scene import photograph_demo
from harness import refusal, shoal
from meshes import columns, read_ply

# As in jobs/demo-scene.x3d: each ball's centre, whose height is its radius.
BALLS = np.array([[-0.35, -0.2, 0.4], [0.45, -0.25, 0.25], [0.15, 0.5, 0.3]])
CELL = 0.05
BOX = "-1,-1,-0.15,1,1,0.9"


@pytest.fixture(scope="module")
def scene(tmp_path_factory: pytest.TempPathFactory) -> Path:
    folder = tmp_path_factory.mktemp("scene")
    photograph_demo(folder, 16, 96)
    shoal(
        "reconstruct",
        folder,
        "-o",
        folder / "scene.h5",
        "--box",
        BOX,
        "--resolution",
        40,
        "--quality",
        "draft",
    )
    shoal("export", folder / "scene.h5", "-o", folder / "scene.ply")
    return folder / "scene.h5"


def heights_over_balls(points: Array) -> Array:
    return np.asarray(np.linalg.norm(points[:, None] - BALLS, axis=2) - BALLS[:, 2])


def test_the_mesh_is_the_true_surface(scene: Path) -> None:
    vertices, _ = read_ply(scene.with_suffix(".ply"))
    points, normals = columns(vertices), columns(vertices, "nx ny nz")
    errors = np.abs(np.column_stack([heights_over_balls(points), points[:, 2]]))
    assert np.mean(errors.min(1) < CELL) > 0.8
    for ball, centre in enumerate(BALLS):
        on_top = (errors[:, ball] < CELL) & (points[:, 2] > centre[2])
        assert on_top.sum() > 2 * np.pi * (centre[2] / CELL) ** 2
        assert np.median(errors[on_top, ball]) < CELL / 2
        assert np.mean(np.sum(normals * (points - centre) / centre[2], axis=1)[on_top]) > 0.9
        assert columns(vertices[on_top], "red green blue").mean(0).argmax() == ball
        assert np.median(vertices["probability"][on_top]) > 0.2
    assert (vertices["probability"] >= 0).all() and (vertices["probability"] <= 1).all()
    assert vertices["views"].min() >= 2 and vertices["views"].max() <= 16


def test_triangles_join_up_and_face_the_cameras(scene: Path) -> None:
    vertices, triangles = read_ply(scene.with_suffix(".ply"))
    corners = columns(vertices)[triangles]
    normals = np.cross(corners[:, 1] - corners[:, 0], corners[:, 2] - corners[:, 0])
    assert np.mean(np.sum(normals * columns(vertices, "nx ny nz")[triangles].mean(1), axis=1) > 0) > 0.98
    edges = np.sort(np.stack([triangles, np.roll(triangles, 1, 1)], 2).reshape(-1, 2))
    assert np.mean(np.unique(edges, axis=0, return_counts=True)[1] == 2) > 0.95


def test_ranks_leave_no_seam(scene: Path, tmp_path: Path) -> None:
    vertices, triangles = read_ply(scene.with_suffix(".ply"))
    summary = shoal("export", scene, "-o", tmp_path / "three.ply", "--json", ranks=3).summary
    shared, shared_triangles = read_ply(tmp_path / "three.ply")
    assert (summary["points"], summary["triangles"]) == (len(shared), len(shared_triangles))
    assert len(shared_triangles) == pytest.approx(len(triangles), rel=0.002)
    gaps = [np.linalg.norm(columns(vertices) - point, axis=1).min() for point in columns(shared)[::10]]
    assert np.percentile(gaps, 99) < CELL / 20


def test_fragments_come_on_request(scene: Path, tmp_path: Path) -> None:
    shoal("export", scene, "-o", tmp_path / "all.ply", "--fragments")
    kept, every = (
        {corners.tobytes() for corners in vertices[triangles]}
        for vertices, triangles in map(read_ply, (scene.with_suffix(".ply"), tmp_path / "all.ply"))
    )
    assert kept <= every and len(kept) > 0.95 * len(every)


def test_points_alone_keep_map_coordinates(scene: Path, tmp_path: Path) -> None:
    shift = np.array([5e5, 4e6, 300])
    with h5py.File(shutil.copy(scene, tmp_path / "far.h5"), "r+") as file:
        for name in "grid/origin", "grid/box", "views/centre":
            file[name][...] += np.resize(shift, file[name].shape)
    shoal("export", tmp_path / "far.h5", "-o", tmp_path / "far.ply", "--points")
    far, triangles = read_ply(tmp_path / "far.ply")
    assert len(triangles) == 0
    np.testing.assert_allclose(
        columns(far) - shift, columns(read_ply(scene.with_suffix(".ply"))[0]), atol=1e-4
    )


def test_refusals_write_nothing(scene: Path, tmp_path: Path) -> None:
    assert ".ply" in refusal("export", scene, "-o", tmp_path / "scene.csv", ranks=2)
    assert "--force" in refusal("export", scene, "-o", scene.with_suffix(".ply"))
    assert "cannot write" in refusal("export", scene, "-o", tmp_path / "absent/scene.ply", ranks=2, code=1)
    assert not any(tmp_path.iterdir())
