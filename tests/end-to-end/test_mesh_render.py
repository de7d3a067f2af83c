"""Pictures, depth, shadows and cube maps of meshes, against known shapes and against Embree."""

import json
import subprocess
import sys
from itertools import product
from pathlib import Path
from typing import Any

import numpy as np
import pytest
import tifffile
from datasets import MODELS, Array, View, random_views, save, write_colmap_text, write_transforms
from harness import PROGRAM, ROOT, reference_data, refusal, shoal
from meshes import ball, lumps, write_obj, write_ply
from PIL import Image

CORNERS = np.array(list(product([-1.0, 1.0], repeat=3)))
CUBE = np.array(
    [
        [0, 1, 3],
        [0, 3, 2],
        [4, 6, 7],
        [4, 7, 5],
        [0, 4, 5],
        [0, 5, 1],
        [2, 3, 7],
        [2, 7, 6],
        [0, 2, 6],
        [0, 6, 4],
        [1, 5, 7],
        [1, 7, 3],
    ]
)


def render(mesh: Path, output: Path, *words: object, ranks: int = 1) -> dict[str, Any]:
    return shoal("render", mesh, *words, "-o", output, "--json", ranks=ranks).summary


def colour(path: Path) -> Array:
    return np.asarray(Image.open(path), float)


def rays_of(model: Path) -> list[tuple[str, Array, Array]]:
    """Each pinhole view's stem, centre, and rays that are one unit long along its axis."""
    cameras, images = (
        [line.split() for line in (model / name).read_text().splitlines() if line and line[0] != "#"]
        for name in ("cameras.txt", "images.txt")
    )
    lenses = {row[0]: np.array(row[2:], float) for row in cameras}
    views = []
    for row in images:
        width, height, fx, fy, cx, cy = lenses[row[8]]
        x, y = np.meshgrid((np.arange(width) + 0.5 - cx) / fx, (np.arange(height) + 0.5 - cy) / fy)
        rotation = View("", np.array(row[1:5], float), np.zeros(3)).rotation
        views.append(
            (
                row[9].split(".")[0],
                -rotation.T @ np.array(row[5:8], float),
                np.stack([x, y, np.ones_like(x)], -1) @ rotation,
            )
        )
    return views


def meet_cube(origin: Array, rays: Array) -> Array:
    """How far along each ray the cube from -1 to 1 is met, or NaN."""
    with np.errstate(divide="ignore", invalid="ignore"):
        ends = np.stack([(-1 - origin) / rays, (1 - origin) / rays])
    enter, leave = ends.min(0).max(-1), ends.max(0).min(-1)
    return np.where((enter <= leave) & (leave > 0), np.where(enter > 0, enter, leave), np.nan)


def assert_depth(found: Array, truth: Array, rtol: float = 1e-6) -> None:
    assert np.mean(np.isnan(found) != np.isnan(truth)) < 1e-3
    both = np.isfinite(found + truth)
    assert both.mean() > 0.05
    np.testing.assert_allclose(found[both], truth[both], rtol)


def paint_cube(path: Path) -> Path:
    """Each point's colour is its position."""
    numbers = (*np.hstack([CORNERS, (CORNERS + 1) / 2]).ravel(), *CUBE.ravel() + 1)
    path.write_text(("v %g %g %g %g %g %g\n" * 8 + "f %d %d %d\n" * 12) % numbers)
    return path


@pytest.fixture(scope="module")
def cube(tmp_path_factory: pytest.TempPathFactory) -> Path:
    return write_ply(tmp_path_factory.mktemp("cube") / "cube.ply", CORNERS, CUBE)


@pytest.mark.parametrize(("scale", "shift"), [(1, 0), (1e-9, 0), (3e11, 0), (0.7, 4e6)])
def test_depth_is_exact_at_any_scale_and_place(scale: float, shift: float, tmp_path: Path) -> None:
    mesh = write_ply(tmp_path / "cube.ply", CORNERS * scale + shift, CUBE)
    render(
        mesh,
        tmp_path,
        "--orbit",
        5,
        "--size",
        "101x67",
        "--elevation",
        "-70,10,90",
        "--depth",
        "--samples",
        2,
    )
    for stem, centre, rays in rays_of(tmp_path / "sparse/0"):
        assert_depth(
            tifffile.imread(tmp_path / f"{stem}.depth.tif") / scale, meet_cube((centre - shift) / scale, rays)
        )


def test_depth_of_a_fine_sphere_is_that_of_the_true_one(tmp_path: Path) -> None:
    render(
        write_ply(tmp_path / "ball.ply", *ball(280)[:2]),
        tmp_path,
        "--size",
        "96x96",
        "--distance",
        5,
        "--fov",
        16,
        "--depth",
    )
    ((stem, centre, rays),) = rays_of(tmp_path / "sparse/0")
    along, square = -rays @ centre, (rays**2).sum(-1)
    truth = (along - np.sqrt(along**2 - square * (centre @ centre - 1))) / square
    np.testing.assert_allclose(tifffile.imread(tmp_path / f"{stem}.depth.tif"), truth, 1e-5)


def test_depth_holds_close_to_a_wide_plane_at_grazing_angles(tmp_path: Path) -> None:
    mesh = write_ply(tmp_path / "plane.ply", CORNERS[[0, 1, 4, 5]] * [700, 0, 700], CUBE[:2])
    render(mesh, tmp_path, "--size", "80x60", "--distance", 1, "--elevation", 1, "--depth")
    ((stem, centre, rays),) = rays_of(tmp_path / "sparse/0")
    assert_depth(
        tifffile.imread(tmp_path / f"{stem}.depth.tif"),
        np.where(rays[..., 1] < 0, -centre[1] / rays[..., 1], np.nan),
    )


def test_every_lens_sees_the_same_cube_and_is_written_back(tmp_path: Path) -> None:
    views = random_views(*(f"images/{model}.jpg" for model in MODELS))
    for view, model in zip(views, MODELS, strict=True):
        view.model, view.centre = model, view.centre / 4
    write_colmap_text(tmp_path / "cameras", views)
    mesh = paint_cube(tmp_path / "cube.obj")
    for source, output in ("cameras", "first"), ("first", "second"):
        render(mesh, tmp_path / output, "--views", tmp_path / source, "--ambient", 1, "--depth")
    pixels = np.stack(np.meshgrid(np.arange(40), np.arange(30)), -1).reshape(-1, 2) + 0.5
    for view in views:
        first, second = (tmp_path / output / view.name for output in ("first", "second"))
        seen = colour(first.with_suffix(".png")).reshape(-1, 3) / 127.5 - 1 - view.centre
        assert np.abs(view.project(seen) - pixels).max() < 0.7, view.model
        depths = [tifffile.imread(path.with_suffix(".depth.tif")).ravel() for path in (first, second)]
        np.testing.assert_allclose(depths[0], seen @ view.rotation[2], atol=0.01)
        np.testing.assert_allclose(depths[1], depths[0], 1e-6)
    shoal("reconstruct", tmp_path / "first", "--resolution", 8, "--no-fit", "-o", tmp_path / "scene.h5")


def test_no_ray_leaks_through_edges_or_corners(tmp_path: Path) -> None:
    """The corners of one mesh lie on the very rays of the pixels. The other is rough."""
    directions, triangles, _ = ball(32)
    on_cube = np.round(np.arctan(directions / np.abs(directions).max(1)[:, None]) * 64 / np.pi) / 16
    depths = np.random.default_rng(1).uniform(0.9, 1.1, (len(on_cube), 1))
    aligned = write_ply(
        tmp_path / "aligned.ply",
        np.where(np.abs(on_cube) < 1, on_cube * 32 / 33, on_cube) * depths,
        triangles,
    )
    render(aligned, tmp_path / "aligned", "--cube", "0,0,0", "--cube-size", 99)
    rough = write_ply(tmp_path / "rough.ply", lumps(directions, 4, octaves=6), triangles)
    np.save(tmp_path / "centres.npy", np.random.default_rng(2).uniform(-0.2, 0.2, (6, 3)))
    render(rough, tmp_path / "rough", "--cube", tmp_path / "centres.npy", "--cube-size", 256, "--no-shadows")
    for name in "aligned", "rough":
        assert (np.load(tmp_path / name / "cubes.depth.npy") > 0).all()


def cube_rays(size: int) -> Array:
    """From the table in OpenGL's specification that gives a face's s and t for a direction."""
    s, t = np.meshgrid(*2 * [(np.arange(size) + 0.5) * 2 / size - 1])
    one = np.ones_like(s)
    faces = [(one, -t, -s), (-one, -t, s), (s, one, t), (s, -one, -t), (s, -t, one), (-s, -t, -one)]
    return np.stack([np.stack(face, -1) for face in faces])


def test_cube_maps_follow_opengl_and_join_at_their_edges(tmp_path: Path) -> None:
    mesh = paint_cube(tmp_path / "cube.obj")
    centres, rays = np.array([[0.3, -0.2, 0.1], [1.5, 2, -0.5]]), cube_rays(64)
    words = ["--cube", "0.3,-0.2,0.1:1.5,2,-0.5", "--cube-size", 64, "--ambient", 1]
    render(mesh, tmp_path / "float", *words)
    depth, colours = (np.load(tmp_path / f"float/cubes.{name}.npy") for name in ("depth", "colour"))
    assert_depth(depth, np.concatenate([meet_cube(centre, rays) for centre in centres]))
    points = centres[0] + depth[:6, ..., None] * rays
    np.testing.assert_allclose(colours[:6], (points + 1) * 127.5, atol=0.51)

    border = (np.abs(rays) > 0.98).sum(-1) >= 2
    faces, gaps = np.nonzero(border)[0], np.linalg.norm(points[border][:, None] - points[border], axis=-1)
    assert np.where(faces[:, None] != faces, gaps, np.inf).min(1).max() < 3 / 64

    for bits, kind in (16, np.uint16), (24, np.uint32):
        summary = render(mesh, tmp_path / str(bits), *words, "--cube-depth", bits, "--near", 0.8)
        levels, far = np.load(tmp_path / f"{bits}/cubes.depth.npy"), summary["far"]
        clip = ((far + 0.8) - 2 * far * 0.8 / depth.astype(float)) / (far - 0.8)
        assert levels.dtype == kind and far > np.nanmax(depth)
        np.testing.assert_allclose(
            levels, np.nan_to_num(np.clip(clip / 2 + 0.5, 0, 1), nan=1) * (2**bits - 1), 0, 0.51
        )


def test_light_shadows_and_the_ground(cube: Path, tmp_path: Path) -> None:
    light = np.array([3.0, 2, 6])
    words = [
        "--size",
        "160x120",
        "--up",
        "z",
        "--elevation",
        40,
        "--distance",
        9,
        "--ground",
        "--light",
        "3,2,6",
        "--ambient",
        0.25,
        "--depth",
    ]
    render(cube, tmp_path / "shadows", *words, "--light-depth", "--light-size", 64)
    render(cube, tmp_path / "none", *words, "--no-shadows")
    ((stem, centre, rays),) = rays_of(tmp_path / "shadows/sparse/0")
    on_cube = np.isfinite(meet_cube(centre, rays))
    depth = np.where(on_cube, meet_cube(centre, rays), (-1 - centre[2]) / rays[..., 2])
    assert_depth(tifffile.imread(tmp_path / f"shadows/{stem}.depth.tif"), depth, 1e-5)
    points = centre + depth[..., None] * rays
    normals = np.where(on_cube[..., None], np.trunc(points * (1 + 1e-9)), [0, 0, 1])
    direct = np.maximum(np.sum(normals * (light - points), -1) / np.linalg.norm(light - points, axis=-1), 0)
    is_hidden = meet_cube(light, points - light) < 1 - 1e-9
    assert np.mean(is_hidden & ~on_cube) > 0.02
    for name, lit in ("shadows", direct * ~is_hidden), ("none", direct):
        expected = np.where(on_cube, 204, 153) * (0.25 + 0.75 * lit)
        assert np.mean(np.abs(colour(tmp_path / f"{name}/{stem}.png") - expected[..., None]) > 0.6) < 1e-3

    ((stem, centre, rays),) = rays_of(tmp_path / "shadows/light")
    np.testing.assert_allclose(centre, light)
    truth = np.fmin(meet_cube(light, rays), -7 / rays[..., 2])
    assert_depth(tifffile.imread(tmp_path / f"shadows/{stem}.depth.tif"), truth, 1e-5)
    assert np.isnan(meet_cube(light, rays)[[0, -1]][:, [0, -1]]).all()


def test_a_curved_surface_does_not_shadow_itself(tmp_path: Path) -> None:
    mesh = write_ply(tmp_path / "ball.ply", *ball(24)[:2])
    for name, words in ("shadows", []), ("none", ["--no-shadows"]):
        render(mesh, tmp_path / name, "--size", "200x200", "--light", "300,200,400", *words)
    assert (
        np.abs(colour(tmp_path / "shadows/orbit-0000.png") - colour(tmp_path / "none/orbit-0000.png")).max()
        <= 2
    )


def test_any_number_of_ranks_draws_the_same_bits(tmp_path: Path) -> None:
    words = [
        "--orbit",
        4,
        "--size",
        "75x21",
        "--up",
        "z",
        "--ground",
        "--depth",
        "--light-depth",
        "--light-size",
        40,
        "--cube",
        "0,0,1",
        "--cube-size",
        37,
    ]
    for ranks in 1, 3, 5:
        render(ROOT / "jobs/demo-scene.x3d", tmp_path / str(ranks), *words, ranks=ranks)
    files = [path.relative_to(tmp_path / "1") for path in (tmp_path / "1").rglob("*.*")]
    assert len(files) == 17
    for name, ranks in product(files, (3, 5)):
        assert (tmp_path / str(ranks) / name).read_bytes() == (tmp_path / "1" / name).read_bytes(), name


def read_obj(path: Path) -> tuple[Array, Array]:
    """Enough of OBJ for files whose polygons are convex."""
    points: list[list[str]] = []
    triangles = []
    for kind, *words in filter(None, map(str.split, path.read_text().splitlines())):
        if kind == "v":
            points.append(words[:3])
        elif kind == "f":
            corners = [
                i - 1 if i > 0 else len(points) + i for i in (int(word.split("/")[0]) for word in words)
            ]
            triangles += [(corners[0], *corners[i : i + 2]) for i in range(1, len(corners) - 1)]
    return np.array(points, float), np.array(triangles)


@pytest.mark.parametrize(
    "name", ["", "spider/spider.obj", "spot/spot_quadrangulated.obj", "cornell/CornellBox-Original.obj"]
)
def test_depth_agrees_with_embree(name: str, tmp_path: Path) -> None:
    probe = Path(PROGRAM).with_name("embree-probe")
    if not probe.exists():
        pytest.skip("Embree is not installed")
    directions, triangles, _ = ball(40)
    mesh = (
        reference_data(f"meshes/{name}")
        if name
        else write_obj(tmp_path / "rock.obj", lumps(directions, 3, 6), triangles)
    )
    render(mesh, tmp_path, "--orbit", 5, "--size", "320x240", "--elevation", "-30,25", "--depth")
    subprocess.run(
        [probe, write_ply(tmp_path / "plain.ply", *read_obj(mesh)), tmp_path, tmp_path / "embree", "single"],
        check=True,
    )
    theirs = np.fromfile(tmp_path / "embree", np.float32)
    ours = np.stack([tifffile.imread(path) for path in sorted(tmp_path.glob("*.tif"))]).ravel()
    hit = np.isfinite(theirs) | np.isfinite(ours)
    # Embree's floats fall short at a few grazing rays, and on the other side of a few outlines.
    assert hit.mean() > 0.03 and np.mean(np.isclose(ours[hit], theirs[hit], 1e-5, 0)) > 0.9999


def test_the_loop_closes(tmp_path: Path) -> None:
    words = [
        "--resolution",
        "40",
        "--views",
        "24",
        "--quality",
        "draft",
        "--shoal",
        PROGRAM,
        "--output",
        tmp_path,
    ]
    figures = json.loads(
        subprocess.check_output([sys.executable, "-B", ROOT / "tests/bench/loop.py", *map(str, words)])
    )
    assert figures["accuracy"] < 1.5 and figures["completeness"] > 0.95 and figures["visible"] > 0.85


def test_the_cameras_of_a_folder_are_not_hidden(cube: Path, tmp_path: Path) -> None:
    write_transforms(tmp_path, random_views("a.jpg"))
    assert "has cameras" in shoal("render", cube, "--views", tmp_path, "-o", tmp_path, ranks=2).stderr
    assert any(tmp_path.rglob("a.png")) and not (tmp_path / "sparse").exists()


def test_the_depth_from_the_light_replaces_that_of_no_view(cube: Path, tmp_path: Path) -> None:
    write_colmap_text(tmp_path, random_views("dark.png", "light.png"))
    words = ["--views", tmp_path, "--depth", "--light-depth", "--light-size", 8, "-o", tmp_path / "out"]
    assert "light.depth.tif" in refusal("render", cube, *words)


def test_nothing_is_replaced_unasked(cube: Path, tmp_path: Path) -> None:
    words = ["render", cube, "--size", "8x8"]
    shoal(*words, "-o", tmp_path / "first")
    (tmp_path / "first/orbit-0000.png").unlink()
    assert "--force" in refusal(*words, "-o", tmp_path / "first", ranks=2)
    shoal(*words, "-o", tmp_path / "first", "--force")
    assert "is an input" in refusal(
        "render", cube, "--views", tmp_path / "first", "-o", tmp_path / "first", "--force"
    )
    (tmp_path / "first/sparse/0/cameras.bin").touch()
    assert "another COLMAP model" in refusal(*words, "-o", tmp_path / "first", "--force")
    texture = tmp_path / "own/orbit-0000.png"
    save(texture, np.zeros((2, 2), np.uint8))
    assert (
        "is an input" in shoal(*words, "--texture", texture, "-o", texture.parent, "--force", code=2).stderr
    )


@pytest.mark.parametrize(
    ("words", "cause"),
    [
        ("--size 12", "WIDTHxHEIGHT"),
        ("--size 1e6x1e6", "limits"),
        ("--up w", "--up"),
        ("--light 1,2", "--light"),
        ("--light 0,1e9,0", "within"),
        ("--light 0,0,0 --light-depth", "--cube"),
        ("--cube 1,2,3,4", "X,Y,Z"),
        ("--cube 0,0,0 --cube-depth 16 --near 99", "--far"),
        ("--cube-size 8", "--cube"),
        ("--background 0.5,0,0", "whole numbers"),
        ("--frames 3", "no animation"),
        ("--change --orbit 1", "scene"),
        ("--memory 100", "whole mesh"),
    ],
)
def test_bad_options_are_named(cube: Path, words: str, cause: str, tmp_path: Path) -> None:
    assert cause in refusal("render", cube, *words.split(), "-o", tmp_path / "out")
    assert not any(tmp_path.iterdir())
