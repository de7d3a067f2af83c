"""Seeded images, and what numpy, scipy and scikit-image make of them."""

from pathlib import Path
from typing import Any

import numpy as np
import tifffile
from harness import shoal
from numpy.typing import NDArray
from PIL import Image
from scipy import ndimage, signal

Array = NDArray[Any]

# Below a work-group, one row or column, odd, and wider than a block.
SIZES = [(1, 1), (1, 40), (37, 1), (3, 5), (33, 17), (70, 131), (41, 1100)]
RING = [(0, 3), (1, 3), (2, 2), (3, 1), (3, 0), (3, -1), (2, -2), (1, -3)]
RING += [(-x, -y) for x, y in RING]


def noise(shape: tuple[int, ...], dtype: str, seed: int = 0) -> Array:
    rng = np.random.default_rng([seed, *shape])
    if dtype.startswith("float"):
        return rng.normal(3, 10, shape).astype(dtype)
    return rng.integers(np.iinfo(dtype).min, np.iinfo(dtype).max, shape, endpoint=True).astype(dtype)


def load(path: Path) -> Array:
    readers = {".npy": np.load, ".tif": tifffile.imread, ".csv": load_table}
    return np.asarray(readers.get(path.suffix, Image.open)(path))


def load_table(path: Path) -> Array:
    rows = path.read_text().splitlines()
    return np.array([row.split(",") for row in rows[1:]], float).reshape(-1, rows[0].count(",") + 1)


def apply(
    folder: Path, images: list[Array], *words: object, kind: str = "npy", ranks: int = 1
) -> list[Array]:
    """Takes them all through one command, as a folder."""
    source = folder / f"in{len(list(folder.glob('in*')))}"
    source.mkdir()
    for i, image in enumerate(images):
        np.save(source / f"{i}.npy", image)
    shoal("image", source, *words, "--format", kind, "-o", folder / "out", "--force", ranks=ranks)
    return [load(folder / "out" / f"{i}.{kind}") for i in range(len(images))]


def planes(image: Array) -> list[Array]:
    return list(np.atleast_3d(image).astype(float).transpose(2, 0, 1))


def join(layers: list[Array]) -> Array:
    return np.dstack(layers) if len(layers) > 1 else layers[0]


def convolve(image: Array, bank: Array, border: str = "zero") -> Array:
    def one(plane: Array, weights: Array) -> Array:
        if border == "expand":
            return np.asarray(signal.convolve2d(plane, weights))
        # ndimage mishandles reflections that reach far beyond a small image, so the padding is numpy's.
        reach = [(side, side) for side in weights.shape]
        mode: Any = {"zero": "constant", "reflect": "symmetric", "nearest": "edge"}[border]
        result = ndimage.convolve(np.pad(plane, reach, mode), weights, mode="constant")
        return np.asarray(result[tuple(slice(side, -side) for side in weights.shape)])

    return join(
        [one(plane, weights) for weights in bank.reshape(-1, *bank.shape[-2:]) for plane in planes(image)]
    )


def gaussian(image: Array, sigma: float) -> Array:
    return join([ndimage.gaussian_filter(plane, sigma) for plane in planes(image)])


def downsample(image: Array, factor: int) -> Array:
    def sums(plane: Array) -> Array:
        rows = np.add.reduceat(plane, range(0, plane.shape[0], factor), 0)
        return np.add.reduceat(rows, range(0, plane.shape[1], factor), 1)

    return join([sums(plane) / sums(np.ones_like(plane)) for plane in planes(image)])


def histogram(image: Array, bins: int, span: tuple[float, float] | None = None) -> Array:
    """A row for each channel, by the rule in float32."""
    finite = image[np.isfinite(image)]
    low, high = np.array(span or (finite.min(), finite.max()), np.float32)
    counts = []
    for plane in planes(image):
        values = plane.astype(np.float32)[(plane >= low) & (plane <= high)]
        places = (values - low) / (high - low) * np.float32(bins) if high > low else 0 * values
        counts.append(np.bincount(np.minimum(places.astype(int), bins - 1), minlength=bins))
    return np.array(counts)


def corner_scores(image: Array, threshold: float, arc: int, edge: int) -> Array:
    centre = image.astype(np.float32)
    ring = np.array([np.roll(centre, (-y, -x), (0, 1)) for x, y in RING])
    is_corner, totals = np.zeros(image.shape, bool), []
    for excess in (ring - (centre + np.float32(threshold)), (centre - np.float32(threshold)) - ring):
        passes = excess > 0
        is_corner |= np.all([np.roll(passes, i, 0) for i in range(arc)], 0).any(0)
        totals.append(np.where(passes, excess, 0).sum(0, dtype=np.float32))
    scores = np.zeros(image.shape, np.float32)
    inner = np.s_[edge:-edge, edge:-edge]
    scores[inner] = (is_corner * np.maximum(*totals))[inner]
    return scores


def corners(image: Array, threshold: float, arc: int = 9, edge: int = 3, suppress: bool = True) -> Array:
    """Rows of x, y and score, with no cap."""
    scores = corner_scores(image, threshold, arc, edge)
    keeps = scores > 0
    if suppress:
        keeps &= scores > ndimage.maximum_filter(
            scores, footprint=[[1, 1, 1], [1, 0, 1], [1, 1, 1]], mode="constant"
        )
        keeps[: edge + 2] = keeps[:, : edge + 2] = keeps[-edge - 1 :] = keeps[:, -edge - 1 :] = False
    y, x = np.nonzero(keeps)
    return np.column_stack([x, y, scores[y, x]])


def best(found: Array, count: int) -> Array:
    return np.asarray(found[np.sort(np.argsort(-found[:, 2], kind="stable")[:count])])


def assert_near(found: Array, expected: Array) -> None:
    """Within float32's rounding of the largest value, and for integers half a level more."""
    assert found.shape == expected.shape
    rounding = 0 if found.dtype.kind == "f" else 0.5
    np.testing.assert_allclose(found, expected, 0, rounding + 5e-6 * max(1, np.nanmax(np.abs(expected))))
