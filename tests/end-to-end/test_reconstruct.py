"""Reconstructing and rendering the demo's scene, whose true shape is known."""

import shutil
from dataclasses import dataclass
from pathlib import Path
from typing import Any

import numpy as np
import pytest
from datasets import Array, View
from demo_scene import photograph_demo
from harness import assert_same_bits, kill_all, read_group, refusal, shoal, start, wait_for
from numpy.lib.stride_tricks import sliding_window_view
from PIL import Image

VIEWS, WIDTH, HEIGHT = 18, 96, 72
BALLS = [(-0.35, -0.2, 0.4), (0.45, -0.25, 0.25), (0.15, 0.5, 0.3)]
SETTINGS = ["--resolution", 40, "--quality", "draft", "--box", "-1.1,-1.1,-0.1,1.1,1.1,0.9"]


@dataclass
class Made:
    photographs: Path
    scene: Path
    summary: dict[str, Any]
    pictures: Path


def job(photographs: Path, output: Path) -> list[object]:
    return ["reconstruct", photographs, *SETTINGS, "--holdout", 8, "-o", output, "--json"]


@pytest.fixture(scope="module")
def made(tmp_path_factory: pytest.TempPathFactory) -> Made:
    folder = tmp_path_factory.mktemp("made")
    photographs, scene, pictures = folder / "photographs", folder / "scene.h5", folder / "pictures"
    photograph_demo(photographs, VIEWS, WIDTH)
    summary = shoal(*job(photographs, scene)).summary
    shoal("render", scene, "--views", photographs, "--depth", "-o", pictures)
    return Made(photographs, scene, summary, pictures)


def read(path: Path) -> Array:
    return np.asarray(Image.open(path), float)


def views_of(photographs: Path) -> list[View]:
    lines = next(photographs.rglob("images.txt")).read_text().splitlines()
    views = []
    for row in filter(None, (line.split() for line in lines if not line.startswith("#"))):
        view = View(row[9], np.array(row[1:5], float), np.zeros(3))
        view.centre = -view.rotation.T @ np.array(row[5:8], float)
        views.append(view)
    return sorted(views, key=lambda view: view.name)


def true_depth(view: View) -> Array:
    x, y = np.meshgrid(np.arange(WIDTH) + 0.5 - WIDTH / 2, np.arange(HEIGHT) + 0.5 - HEIGHT / 2)
    rays = np.stack([x / (1.3 * WIDTH), y / (1.3 * WIDTH), np.ones_like(x)], -1) @ view.rotation
    depth = -view.centre[2] / rays[..., 2]
    depth[np.linalg.norm(view.centre + depth[..., None] * rays, axis=-1) > 1] = np.nan
    for ball in BALLS:
        to, square = np.array(ball) - view.centre, (rays**2).sum(-1)
        chord = (rays @ to) ** 2 - square * (to @ to - ball[2] ** 2)
        depth = np.fmin(depth, (rays @ to - np.sqrt(np.where(chord > 0, chord, np.nan))) / square)
    return np.asarray(depth)


def open_sky(truth: Array) -> Array:
    """Two cells, or five pixels, clear of all matter."""
    return np.asarray(sliding_window_view(np.pad(np.isnan(truth), 5, "edge"), (11, 11)).all((2, 3)))


def psnr(photographs: Path, pictures: Path, views: list[View]) -> float:
    errors = [read(photographs / "images" / view.name) - read(pictures / view.name) for view in views]
    return float(np.mean([10 * np.log10(255**2 / np.mean(error**2)) for error in errors]))


def assert_same_scene(found: Path, expected: Path) -> None:
    for group in "blocks", "cells", "vertices", "sky":
        assert_same_bits(read_group(found, group), read_group(expected, group))


def test_held_out_views_are_predicted(made: Made) -> None:
    assert (made.summary["views"], made.summary["held_out"]) == (15, 3)
    measured = psnr(made.photographs, made.pictures, views_of(made.photographs)[::8])
    assert made.summary["psnr"] == pytest.approx(measured, abs=1e-3)
    assert measured > 26


def test_depth_is_true_and_the_sky_stays_empty(made: Made) -> None:
    for view in views_of(made.photographs)[::8]:
        truth, stem = true_depth(view), Path(view.name).stem
        depth, spread = (read(made.pictures / f"{stem}.{kind}.tif") for kind in ("depth", "spread"))
        assert np.mean(np.abs(depth - truth)[np.isfinite(truth)] < 2 * made.summary["cell_size"]) > 0.9
        assert open_sky(truth).mean() > 0.2
        assert np.isnan(depth[open_sky(truth)]).all()
        assert 0 < np.nanmedian(spread) < 2 * made.summary["cell_size"]


def test_a_sky_that_differs_between_views_stays_empty(made: Made, tmp_path: Path) -> None:
    """Each view has it brighter on another side, so only matter could explain it."""
    photographs = tmp_path / "photographs"
    photograph_demo(photographs, VIEWS, 2 * WIDTH)
    across = np.linspace(-1, 1, 2 * WIDTH)[:, None]
    for number, path in enumerate(sorted(photographs.glob("images/*.png"))):
        pixels = read(path)
        is_sky = (pixels == pixels[0, 0]).all(-1, keepdims=True)
        shading = 0.8 + 0.25 * across * np.cos(2 * np.pi * number / VIEWS)
        Image.fromarray(np.where(is_sky, pixels * shading, pixels).astype(np.uint8)).save(path)
    shoal(*job(photographs, tmp_path / "scene.h5"))
    shoal("render", tmp_path / "scene.h5", "--views", made.photographs, "--depth", "-o", tmp_path)
    for view in views_of(photographs)[1::4]:
        truth, depth = true_depth(view), read(tmp_path / f"{Path(view.name).stem}.depth.tif")
        assert np.isnan(depth[open_sky(truth)]).mean() > 0.99
        assert np.isfinite(depth[np.isfinite(truth)]).mean() > 0.9


@pytest.mark.parametrize("ranks", [2, 3, 4])
def test_ranks_agree(made: Made, ranks: int, tmp_path: Path) -> None:
    summary = shoal(*job(made.photographs, tmp_path / "scene.h5"), ranks=ranks).summary
    assert summary["psnr"] == pytest.approx(made.summary["psnr"], abs=0.1)
    assert summary["largest_share"] < 1.2 / ranks


def test_ranks_draw_no_seams(made: Made, tmp_path: Path) -> None:
    shoal("render", made.scene, "--views", made.photographs, "--depth", "-o", tmp_path, ranks=3)
    for expected in made.pictures.iterdir():
        tolerance = 1 if expected.suffix == ".png" else 1e-3
        is_close = np.isclose(read(tmp_path / expected.name), read(expected), 0, tolerance, equal_nan=True)
        assert is_close.mean() > 0.9995, expected.name


def test_a_run_that_is_killed_again_and_again_ends_with_the_same_bits(made: Made, tmp_path: Path) -> None:
    output = tmp_path / "scene.h5"
    for steps in "1[1-3]?", "[3-9]??":  # in inference, and in the fit
        process = start(*job(made.photographs, output), "--checkpoint-every", "0.1s")
        wait_for(tmp_path, f"*.partial/state-*0{steps}.h5", process)
        kill_all(process)
    shoal("render", output, "--orbit", 1, "-o", tmp_path / "unfinished")
    assert shoal(*job(made.photographs, output)).summary["resumed_from"] >= 300
    assert_same_scene(output, made.scene)


def test_too_little_memory_stops_at_a_checkpoint_and_names_the_ranks(made: Made, tmp_path: Path) -> None:
    output = tmp_path / "scene.h5"
    message = shoal(*job(made.photographs, output), "--memory", "34M", "--quiet", code=75).stderr
    assert int(message.split("same command on ")[1].split()[0]) > 1
    assert "same command on" in refusal(*job(made.photographs, output), "--memory", "34M", "--quiet")
    assert shoal(*job(made.photographs, output), "--memory", "80M").summary["resumed_from"] > 0
    assert_same_scene(output, made.scene)
    assert "of device memory" in refusal(*job(made.photographs, tmp_path / "other.h5"), "--memory", "1M")


def test_streamed_views_give_the_same_bits(tmp_path: Path) -> None:
    photographs = tmp_path / "photographs"
    photograph_demo(photographs, 48, 400)
    # Cells this small are finer than the pixels, so no photograph is shrunk.
    words = [*job(photographs, tmp_path / "unused"), "--resolution", 16, "--box", "0,0,-0.05,0.1,0.1,0.05"]
    assert shoal(*words, "-o", tmp_path / "kept.h5").summary["streamed_views"] == 0
    assert shoal(*words, "-o", tmp_path / "streamed.h5", "--memory", "60M").summary["streamed_views"] > 16
    assert_same_scene(tmp_path / "streamed.h5", tmp_path / "kept.h5")


def paint(photographs: Path, view: View, row: int, column: int) -> Array:
    """Adds a yellow square to a photograph, and returns where it is."""
    pixels = read(photographs / "images" / view.name).astype(np.uint8)
    square = np.zeros((HEIGHT, WIDTH), bool)
    square[row : row + 12, column : column + 12] = True
    pixels[square] = 250, 230, 20
    Image.fromarray(pixels).save(photographs / "images" / view.name)
    return square


def test_a_painted_object_is_all_that_has_changed(made: Made, tmp_path: Path) -> None:
    photographs = shutil.copytree(made.photographs, tmp_path / "photographs")
    view = views_of(photographs)[8]
    painted = paint(photographs, view, 36, 40) | paint(photographs, view, 2, 2)
    shoal("render", made.scene, "--views", photographs, "--change", "-o", tmp_path / "maps", ranks=2)
    has_changed = read(tmp_path / f"maps/{Path(view.name).stem}.change.png") > 127
    assert has_changed[painted].mean() > 0.95
    assert has_changed[~painted].mean() < 0.01


def test_what_masks_hide_changes_nothing(made: Made, tmp_path: Path) -> None:
    photographs = shutil.copytree(made.photographs, tmp_path / "photographs")
    (tmp_path / "masks").mkdir()
    for view in views_of(photographs):
        Image.fromarray(~paint(photographs, view, 30, 42)).save(tmp_path / f"masks/{view.name}.png")
    for name, folder in ("clean.h5", made.photographs), ("painted.h5", photographs):
        shoal(*job(folder, tmp_path / name), "--masks", tmp_path / "masks", "--resolution", 16)
    assert_same_scene(tmp_path / "painted.h5", tmp_path / "clean.h5")


def test_continuing_adds_views_and_keeps_the_old(made: Made, tmp_path: Path) -> None:
    views = views_of(made.photographs)
    halves = {"first": views[: VIEWS // 2], "second": views[VIEWS // 2 :]}
    for name, half in halves.items():
        (tmp_path / name).mkdir()
        for view in half:
            shutil.copy(made.photographs / "images" / view.name, tmp_path / name)
    first, second = tmp_path / "first.h5", tmp_path / "second.h5"
    words = ["reconstruct", made.photographs, "--quality", "draft", "--quiet", "--json", "--images"]
    shoal(*words, tmp_path / "first", *SETTINGS, "-o", first)
    assert shoal(*words, tmp_path / "second", "--continue", first, "-o", second).summary["new_views"] == 9
    scores = {}
    for scene in first, second:
        shoal("render", scene, "--views", made.photographs, "-o", scene.with_suffix(".d"))
        scores[scene] = [psnr(made.photographs, scene.with_suffix(".d"), half) for half in halves.values()]
    assert scores[second][1] > scores[first][1] + 5
    assert scores[second][0] > 25
    again = shoal(*words, tmp_path / "first", "--continue", second, "-o", tmp_path / "third.h5", code=2)
    assert "needs new ones" in again.stderr


@pytest.mark.parametrize(("update", "ranks"), [("online", 1), ("messages", 2)])
def test_inference_alone_finds_the_shape(made: Made, update: str, ranks: int, tmp_path: Path) -> None:
    shoal(*job(made.photographs, tmp_path / "scene.h5"), "--no-fit", "--update", update, ranks=ranks)
    shoal("render", tmp_path / "scene.h5", "--views", made.photographs, "--depth", "-o", tmp_path)
    view = views_of(made.photographs)[8]
    truth, depth = true_depth(view), read(tmp_path / f"{Path(view.name).stem}.depth.tif")
    assert np.mean(np.abs(depth - truth)[np.isfinite(truth)] < 3 * made.summary["cell_size"]) > 0.7


def test_views_touch_nothing_that_is_clipped(made: Made, tmp_path: Path) -> None:
    """A cell of the box covers two or three pixels."""
    shoal(*job(made.photographs, tmp_path / "scene.h5"), "--no-fit", "--clip-near", 1)
    shoal("render", tmp_path / "scene.h5", "--orbit", 2, "--depth", "-o", tmp_path)
    assert np.isnan(read(tmp_path / "orbit-0001.depth.tif")).all()


def test_nothing_is_overwritten_unasked(made: Made) -> None:
    assert "--force" in refusal(*job(made.photographs, made.scene), "--seed", 1, "--quiet")
    assert "--force" in refusal("render", made.scene, "--views", made.photographs, "-o", made.pictures)
    refusal("render", made.scene, "--views", made.photographs, "-o", made.photographs / "images", "--force")
    assert shoal(*job(made.photographs, made.scene)).summary["psnr"] == made.summary["psnr"]


@pytest.mark.parametrize(
    "option", ["--resolution=7", "--resolution=1e6", "--quality=best", "--update=both", "--holdout=1"]
)
def test_bad_options_are_named(made: Made, option: str, tmp_path: Path) -> None:
    assert option.split("=")[0] in refusal("reconstruct", made.photographs, option, "-o", tmp_path / "a.h5")
