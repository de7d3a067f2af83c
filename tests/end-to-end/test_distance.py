"""Distances to meshes, against brute force and against shapes whose answers are known."""

from pathlib import Path
from typing import Any

import numpy as np
import pytest
from datasets import Array
from harness import assert_same_bits, read_group, refusal, shoal
from meshes import ball, lumps, write_ply

DIRECTIONS, TRIANGLES, _ = ball(6)
ROCK = lumps(DIRECTIONS, 2)


def brute_force(points: Array, corners: Array) -> Array:
    """Each point's distance to each triangle: to its plane if it lies over it, or else to its edges."""
    offsets, edges = points[:, None, None] - corners, np.roll(corners, -1, 1) - corners
    along = np.clip(np.sum(offsets * edges, -1) / np.sum(edges**2, -1), 0, 1)
    to_edges = np.linalg.norm(offsets - along[..., None] * edges, axis=-1).min(-1)
    sides = corners[:, 1:] - corners[:, :1]
    weights = np.einsum("ptk,tkj->ptj", offsets[:, :, 0], np.linalg.pinv(sides))
    to_plane = np.linalg.norm(offsets[:, :, 0] - np.einsum("ptj,tjk->ptk", weights, sides), axis=-1)
    return np.asarray(np.where((weights.min(-1) >= 0) & (weights.sum(-1) <= 1), to_plane, to_edges))


def measure(
    points: Array, mesh: Path, *words: object, ranks: int = 1
) -> tuple[dict[str, Array], dict[str, Any]]:
    np.save(mesh.with_name("points.npy"), points)
    summary = shoal(
        "distance",
        mesh.with_name("points.npy"),
        mesh,
        *words,
        "-o",
        mesh.with_name("out.h5"),
        "--force",
        "--json",
        ranks=ranks,
    ).summary
    return read_group(mesh.with_name("out.h5"), "points"), summary


def vectors(found: dict[str, Array], name: str) -> Array:
    return np.column_stack([found[f"{name}_{axis}"] for axis in "xyz"])


@pytest.mark.parametrize("shift", [0, 4e6])
def test_nearest_points_are_those_of_brute_force(shift: float, tmp_path: Path) -> None:
    random = np.random.default_rng(1)
    points = np.vstack([random.normal(size=(300, 3)), 1e4 * random.normal(size=(20, 3)), ROCK[:20]])
    found, summary = measure(points + shift, write_ply(tmp_path / "rock.ply", ROCK + shift, TRIANGLES))
    table, tolerance = brute_force(points, ROCK[TRIANGLES]), 1e-14 + 1e-15 * shift
    np.testing.assert_allclose(found["distance"], table.min(1), 1e-13, tolerance)
    np.testing.assert_allclose(
        found["distance"], table[np.arange(len(points)), found["face"]], 1e-13, tolerance
    )
    nearest = vectors(found, "nearest") - shift
    np.testing.assert_allclose(np.linalg.norm(nearest - points, axis=1), found["distance"], 1e-13, tolerance)
    assert brute_force(nearest, ROCK[TRIANGLES]).min(1).max() < 1e-8
    ordered = np.sort(found["distance"])
    assert [summary[key] for key in ("median_distance", "distance_90", "largest_distance")] == ordered[
        [169, 305, -1]
    ].tolist()
    assert summary["mean_distance"] == pytest.approx(ordered.mean())


@pytest.mark.parametrize("radius", [0.1, 1.5])
def test_every_sphere_is_freed_on_any_number_of_ranks(radius: float, tmp_path: Path) -> None:
    points = np.vstack([np.random.default_rng(2).uniform(-2, 2, (300, 3)), ROCK[:20]])
    mesh = write_ply(tmp_path / "rock.ply", ROCK, TRIANGLES)
    found, summary = measure(points, mesh, "--radius", radius)
    collides, moves = brute_force(points, ROCK[TRIANGLES]).min(1) < radius, vectors(found, "move")
    np.testing.assert_array_equal(found["collides"], collides)
    assert summary["collisions"] == collides.sum() > 25 and not moves[~collides].any()
    gaps = brute_force((points + moves)[collides], ROCK[TRIANGLES]).min(1) / radius - 1
    assert gaps.min() >= 0 and np.median(gaps) < 1e-3
    assert_same_bits(measure(points, mesh, "--radius", radius, "--memory", "70K", ranks=3)[0], found)


def test_a_sphere_leaves_a_corner_by_the_shortest_way(tmp_path: Path) -> None:
    corner = write_ply(
        tmp_path / "corner.ply",
        np.vstack([np.zeros(3), 50 * np.eye(3)]),
        np.array([[0, 1, 2], [0, 2, 3], [0, 3, 1]]),
    )
    points = np.array([[0.2, 0.5, 0.7], [0.1, 5, 0.4], [5, 5, 0.25], [5, 5, 0], [2, 2, 2]])
    np.testing.assert_allclose(
        vectors(measure(points, corner, "--radius", 1)[0], "move"), np.maximum(1 - points, 0), atol=1e-8
    )


def test_accuracy_and_completeness_of_half_a_larger_sphere(tmp_path: Path) -> None:
    points, triangles, _ = ball(32)
    truth = write_ply(tmp_path / "truth.ply", points, triangles)
    half = write_ply(tmp_path / "half.ply", 1.02 * points, triangles[points[triangles].mean(1)[:, 2] > 0])
    words = ["distance", half, truth, "--samples", 5000, "--within", 0.03, "--json"]
    summary = shoal(*words).summary
    assert summary["accuracy"] == pytest.approx(0.02, abs=1e-4) and summary["precision"] == 1
    assert summary["completeness"] == pytest.approx(0.511, abs=0.005)
    assert summary["completeness_distance"] == pytest.approx(
        np.sqrt(1 + 1.02**2 - 2 * 1.02 * np.sqrt(0.19)), abs=0.02
    )

    shoal("render", truth, "--distance", 4, "--elevation", 0, "--size", "9x9", "-o", tmp_path / "front")
    seen = shoal(*words, "--views", tmp_path / "front").summary
    assert seen["completeness"] == 1 and seen["visible"] == pytest.approx(3 / 8, abs=0.01)
    shared = shoal(*words, "--views", tmp_path / "front", ranks=2).summary
    assert all(
        shared[key] == seen[key] for key in ("accuracy", "completeness_distance", "visible", "mean_distance")
    )

    np.save(tmp_path / "dots.npy", points[points[:, 2] >= 0])
    assert shoal(
        "distance", tmp_path / "dots.npy", truth, "--samples", 5000, "--within", 0.04, "--json"
    ).summary["completeness"] == pytest.approx(0.517, abs=0.01)


@pytest.mark.parametrize(
    "text",
    [
        "1 2 3\n-0.5 0 0.25\n",
        "\ufeffid;Z;Y;X\r\n7;3;2;1\r\n8;0,25;0;-0,5\r\n",
        "# a scan\n1,2,3,255\n\n-.5,0,2.5e-1,0",
    ],
)
def test_tables_of_points(text: str, tmp_path: Path) -> None:
    (tmp_path / "points.csv").write_text(text)
    mesh = write_ply(
        tmp_path / "floor.ply", np.array([[-9.0, -9, 0], [9, -9, 0], [0, 9, 0]]), np.array([[0, 1, 2]])
    )
    shoal("distance", tmp_path / "points.csv", mesh, "--radius", 1, "-o", tmp_path / "out.csv")
    header, *rows = (tmp_path / "out.csv").read_text().splitlines()
    assert header == "x,y,z,distance,nearest_x,nearest_y,nearest_z,face,collides,move_x,move_y,move_z"
    expected = [[1, 2, 3, 3, 1, 2, 0, 0, 0, 0, 0, 0], [-0.5, 0, 0.25, 0.25, -0.5, 0, 0, 0, 1, 0, 0, 0.75]]
    np.testing.assert_allclose(np.loadtxt(rows, delimiter=","), np.array(expected), atol=1e-9)


def test_bad_points_and_outputs_are_refused(tmp_path: Path) -> None:
    mesh, table = write_ply(tmp_path / "rock.ply", ROCK, TRIANGLES), tmp_path / "points.csv"
    for text, cause in ("x,y,z\n1,2,3\n1,2,\n", "line 3"), ("x,y\n1,2\n", "column z"), ("", "no points"):
        table.write_text(text)
        assert cause in refusal("distance", table, mesh)
    assert "is an input" in refusal("distance", table, mesh, "-o", table, "--force")
    for array, cause in (np.zeros((3, 5)), "(N, 3)"), (np.array([[0, 0, 0], [0, np.nan, 0]]), "row 1"):
        np.save(tmp_path / "points.npy", array)
        assert cause in refusal("distance", tmp_path / "points.npy", mesh, ranks=2)
