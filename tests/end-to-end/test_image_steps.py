"""Each step of shoal image agrees with numpy, scipy and scikit-image, on awkward sizes and tiles."""

from pathlib import Path

import h5py
import images
import numpy as np
import pytest
from harness import refusal, shoal
from images import SIZES, apply, assert_near, load, noise
from skimage import data, exposure, feature


def samples(dtype: str, channels: int = 1) -> list[images.Array]:
    return [noise(size + (channels,) * (channels > 1), dtype) for size in SIZES]


@pytest.mark.parametrize(
    ("shape", "dtype", "channels", "border"),
    [
        ((5, 5), "float32", 1, "zero"),
        ((4, 6), "uint8", 3, "reflect"),
        ((2, 3), "uint16", 1, "expand"),
        ((19, 71), "float32", 1, "nearest"),
        ((3, 2, 3), "float32", 2, "zero"),
        ((2, 26, 33), "uint8", 3, "expand"),
    ],
)
def test_convolve(tmp_path: Path, shape: tuple[int, ...], dtype: str, channels: int, border: str) -> None:
    bank = noise(shape, "float64", 1)
    np.save(tmp_path / "filter.npy", bank)
    options = {"zero": [], "expand": ["--expand"]}.get(border, ["--border", border])
    given = samples(dtype, channels)
    for image, found in zip(
        given, apply(tmp_path, given, f"convolve={tmp_path}/filter.npy", "--tile", 7, *options), strict=True
    ):
        assert found.dtype == np.float32
        assert_near(found, images.convolve(image, bank, border))


def test_a_large_filter_keeps_wild_values_and_rounding_to_their_own_places(tmp_path: Path) -> None:
    """On a CPU it goes by Fourier transforms, which spread both."""
    weights, image = noise((30, 41), "uint8") % 8 / 1024, noise((330, 700), "uint8").astype(np.float32)
    image[200:, 300:] = 0
    image[20, 30], image[90, 400], image[150, 200] = np.nan, -3.4e38, 1e12
    np.save(tmp_path / "filter.npy", weights)
    step, expected = f"convolve={tmp_path}/filter.npy", images.convolve(image, weights)
    expected[5:35, 10:51] = np.nan  # the oracle skips weights of 0
    (found,), (tiled,) = (apply(tmp_path, [image], step, *tiles) for tiles in ([], ["--tile", "23"]))
    assert found.tobytes() == tiled.tobytes()
    np.testing.assert_allclose(found, expected, 1e-5)
    np.testing.assert_array_equal(found[expected < 1e4][-50000:], expected[expected < 1e4][-50000:])


def test_a_separable_filter_is_noticed_and_exact_on_whole_numbers(tmp_path: Path) -> None:
    weights, image = np.outer([3, 12, 18, 12, 3, -6], [1, 2, 0, -5, -1]), noise((50, 70), "uint8")
    np.save(tmp_path / "in.npy", image)
    for corner, noticed in ((3, 1), (3.001, 0)):
        np.savetxt(
            tmp_path / "filter.csv", np.where(np.arange(30).reshape(6, 5), weights, corner), delimiter=","
        )
        words = (tmp_path / "in.npy", f"convolve={tmp_path}/filter.csv", "-o", tmp_path / f"{noticed}.npy")
        assert shoal("image", *words, "--json").summary["separable_filters"] == noticed
    np.testing.assert_array_equal(load(tmp_path / "1.npy"), images.convolve(image, weights))


@pytest.mark.parametrize(
    ("sigma", "dtype", "channels"), [(2, "float32", 1), (2, "uint8", 3), (7.3, "uint16", 1)]
)
def test_gaussian(tmp_path: Path, sigma: float, dtype: str, channels: int) -> None:
    given = samples(dtype, channels)
    for image, found in zip(given, apply(tmp_path, given, f"gaussian={sigma}", "--tile", 9), strict=True):
        assert found.dtype == dtype
        assert_near(found, images.gaussian(image, sigma))


@pytest.mark.parametrize(
    ("factor", "dtype", "channels"), [(2, "float32", 1), (2, "uint8", 3), (11, "uint16", 1)]
)
def test_downsample(tmp_path: Path, factor: int, dtype: str, channels: int) -> None:
    given = samples(dtype, channels)
    for image, found in zip(given, apply(tmp_path, given, f"downsample={factor}", "--tile", 5), strict=True):
        expected = images.downsample(image, factor)
        assert_near(found, expected)
        if dtype != "float32":
            np.testing.assert_array_equal(found, np.floor(expected + 0.5))


@pytest.mark.parametrize("span", [None, (2, 100.5)])
def test_histogram_and_mean(tmp_path: Path, span: tuple[float, float] | None) -> None:
    given = [
        *samples("float32"),
        *samples("uint8", 3),
        np.arange(101, dtype=np.float32)[None],
        np.arange(101, dtype=np.uint8)[None],
    ]
    options = ["--range", f"{span[0]},{span[1]}"] if span else []
    for i, table in enumerate(
        apply(tmp_path, given, "mean", "histogram=100", "--tile", 8, *options, kind="csv")
    ):
        counts = images.histogram(given[i], 100, span)
        np.testing.assert_array_equal(table[:, 4], counts.ravel())
        np.testing.assert_array_equal(table[:, 5], counts.cumsum(1).ravel())
        assert (table[0, 2], table[-1, 3]) == (span or (given[i].min(), given[i].max()))
        means = [plane.mean() for plane in images.planes(given[i])]
        np.testing.assert_allclose(load(tmp_path / f"out/{i}.mean.csv")[:, 1], means, 1e-13)


@pytest.mark.filterwarnings("ignore:This might be a color image")
def test_equalize(tmp_path: Path) -> None:
    given = [image // 3 for image in [*samples("uint8", 3), noise((70, 131), "uint16")]] + samples("float32")[
        1:
    ]
    for image, found in zip(given, apply(tmp_path, given, "equalize", "--tile", 16), strict=True):
        assert found.dtype == image.dtype
        if image.dtype == np.float32:  # a value on an edge may fall in either bin
            np.testing.assert_allclose(found, exposure.equalize_hist(image), 0, 1e-4)
        else:
            assert_near(found, exposure.equalize_hist(image) * np.iinfo(image.dtype).max)


@pytest.mark.parametrize(("arc", "found", "kept"), [(9, 6454, 2898), (12, 2873, 1662), (16, 486, 389)])
def test_corners_of_a_photograph(tmp_path: Path, arc: int, found: int, kept: int) -> None:
    image = data.camera()
    (table,) = apply(tmp_path, [image], "fast=20", "--arc", arc, "--no-suppression", "--tile", 13, kind="csv")
    assert len(table) == found
    np.testing.assert_array_equal(
        table[:, 1::-1], np.argwhere(feature.corner_fast(image.astype(float), arc, 20) > 0)
    )
    (table,) = apply(tmp_path, [image], "fast=20", "--arc", arc, "--tile", 1, kind="csv")
    assert len(table) == kept
    np.testing.assert_array_equal(table, images.corners(image, 20, arc))


def test_corners_of_noise_and_the_cap(tmp_path: Path) -> None:
    given = [*samples("uint8"), *samples("float32")]
    for image, table in zip(
        given, apply(tmp_path, given, "fast=4.5", "--edge", 5, "--tile", 6, kind="csv"), strict=True
    ):
        np.testing.assert_array_equal(
            table, images.best(images.corners(image, 4.5, edge=5), -(-image.size // 20))
        )
    coarse = noise((90, 90), "uint8") // 128 * 9  # so that many scores tie at the cap
    (table,) = apply(tmp_path, [coarse], "fast=1", "--no-suppression", "--max-corners", 77, kind="csv")
    np.testing.assert_array_equal(table, images.best(images.corners(coarse, 1, suppress=False), 77))


def test_corners_of_colours_are_those_of_their_grey(tmp_path: Path) -> None:
    image = noise((70, 131, 3), "uint8")
    (grey,) = apply(tmp_path, [image], "grey")
    assert_near(grey, image @ [0.2125, 0.7154, 0.0721])
    (table,) = apply(tmp_path, [image], "fast=20", "--corner-ratio", 1, kind="csv")
    np.testing.assert_array_equal(table, images.corners(grey, 20))


def test_a_chain_gives_what_its_steps_give_one_by_one(tmp_path: Path) -> None:
    steps = ["gaussian=2", "downsample=2", "equalize"]
    chained = apply(tmp_path, stage := [noise((150, 200, 3), "uint8"), noise((150, 200), "float32")], *steps)
    for step in steps:
        stage = apply(tmp_path, stage, step)
    for one, other in zip(chained, stage, strict=True):
        np.testing.assert_array_equal(one, other)


def test_nan_and_constant_images(tmp_path: Path) -> None:
    holed, flat, void = (
        noise((40, 40), "float32"),
        np.full((20, 20), 7, np.float32),
        np.full((9, 9), np.nan, np.float32),
    )
    holed[20, 20], holed[3, 3] = np.nan, np.inf
    tables = apply(tmp_path, [holed, flat, void], "fast=5", "mean", "histogram=4", kind="csv")
    assert [table[-1, 5] for table in tables] == [40 * 40 - 2, 400, 0]
    assert tables[1][0].tolist() == [0, 0, 7, 7, 400, 400]
    assert np.isnan(load(tmp_path / "out/0.mean.csv")[0, 1])
    assert [20, 20] not in load(tmp_path / "out/0.corners.csv")[:, :2].tolist()
    assert len(load(tmp_path / "out/1.corners.csv")) == 0

    equal, white, _ = apply(tmp_path, [holed, flat, void], "equalize")
    np.testing.assert_array_equal(np.isnan(equal), np.isnan(holed))
    assert equal[3, 3] == 1 and (white == 1).all()
    (blurred,) = apply(tmp_path, [holed], "gaussian=2")
    assert np.isnan(blurred).sum() == 17 * 17


def test_a_result_never_replaces_the_file_that_holds_the_filter(tmp_path: Path) -> None:
    image, store = tmp_path / "in.npy", tmp_path / "filters.h5"
    np.save(image, noise((8, 8), "uint8"))
    with h5py.File(store, "w") as file:
        file["box"] = np.ones((3, 3))
    before = store.read_bytes()
    assert "is an input too" in refusal("image", image, f"convolve={store}:/box", "-o", store, "--force")
    assert store.read_bytes() == before


def test_a_table_never_takes_the_name_of_another_images_output(tmp_path: Path) -> None:
    (tmp_path / "in").mkdir()
    for name in ("a.npy", "a.histogram.npy"):
        np.save(tmp_path / "in" / name, noise((8, 8), "uint8"))
    assert "the same output" in refusal(
        "image", tmp_path / "in", "histogram=4", "mean", "-o", tmp_path / "out"
    )
    shoal("image", tmp_path / "in", "mean", "histogram=4", "-o", tmp_path / "out")
    assert len(list((tmp_path / "out").iterdir())) == 4


def test_a_misspelt_folder_is_named_as_the_cause(tmp_path: Path) -> None:
    assert "fotos: cannot open it" in refusal("image", tmp_path / "fotos", "grey", "-o", tmp_path / "out")
