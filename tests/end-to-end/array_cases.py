"""Seeded cases for `shoal array`, each with what NumPy or SciPy makes of it.

Run as a script, it tries further seeds on the program that SHOAL names: array_cases.py FIRST COUNT [JOBS].
"""

import os
import subprocess
import sys
import tempfile
from collections.abc import Callable
from concurrent.futures import ThreadPoolExecutor
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any

import numpy as np
import scipy.io
import scipy.sparse
from numpy.typing import NDArray

Array = NDArray[Any]
Random = np.random.Generator
FLOATS = ["float32", "float64"]
COMPLEX = ["complex64", "complex128"]
INTEGERS = ["uint8", "int8", "uint16", "int16", "uint32", "int32", "uint64", "int64"]


@dataclass
class Case:
    words: list[object]
    files: dict[str, Any]
    expected: Array
    tolerance: float = 0  # in units of the last place of scale
    scale: Array | float = 1
    more_outputs: dict[str, Array] = field(default_factory=dict)

    def save(self, folder: Path) -> list[str]:
        """Returns the command's words, all but -o."""
        for name, content in self.files.items():
            (np.save if name.endswith(".npy") else scipy.io.mmwrite)(folder / name, content)
        paths = self.files.keys() | self.more_outputs.keys()
        return ["array", *(str(folder / str(word) if word in paths else word) for word in self.words)]

    def check(self, found: Array, folder: Path) -> None:
        assert (found.shape, found.dtype) == (self.expected.shape, self.expected.dtype)
        if self.tolerance:
            allowed = self.tolerance * np.finfo(found.dtype).eps * self.scale
            assert np.all(np.abs(found - self.expected) <= allowed), np.abs(found - self.expected).max()
        else:
            np.testing.assert_array_equal(found, self.expected)
        for name, expected in self.more_outputs.items():
            np.testing.assert_array_equal(np.load(folder / name), expected)


def draw_shape(random: Random, values: int, least_axes: int = 1) -> tuple[int, ...]:
    """Odd lengths, some of them tiny and some long."""
    shares = random.dirichlet(np.full(random.integers(least_axes, 5), 0.6))
    return tuple(int(values**share) + int(random.integers(2)) for share in shares)


def draw_values(random: Random, shape: tuple[int, ...], dtype: str) -> Array:
    values: Array = random.normal(0.5, 2, shape)
    if dtype in INTEGERS:
        limits = np.iinfo(dtype)
        values = random.integers(max(limits.min, -(2**40)), min(limits.max, 2**40), shape, endpoint=True)
    elif dtype in COMPLEX:
        values = values + 1j * random.normal(size=shape)
    return values.astype(dtype, order="F" if random.random() < 0.2 else "C")


def draw_axis(random: Random, shape: tuple[int, ...]) -> tuple[int | None, list[object]]:
    axis = int(random.integers(-len(shape), len(shape)))
    return (None, []) if random.random() < 0.2 else (axis, ["--axis", axis])


def widen(values: Array) -> Array:
    return values.astype(np.clongdouble if values.dtype.kind == "c" else np.longdouble)


def mean(random: Random, size: int, dtype: str) -> Case:
    x = draw_values(random, draw_shape(random, size), dtype)
    axis, words = draw_axis(random, x.shape)
    files, weights = {"x.npy": x}, np.ones(x.shape)
    if random.random() < 0.7:
        shape = tuple(length if axis is None or random.random() < 0.6 else 1 for length in x.shape)
        files["w.npy"] = random.uniform(0.1, 2, shape).astype("float32" if x.itemsize < 8 else "float64")
        weights = np.broadcast_to(files["w.npy"], x.shape)
        words += ["--weights", "w.npy"]
    result = dtype if dtype not in INTEGERS else "float64" if x.itemsize == 8 else "float32"
    expected = (widen(x) * weights).sum(axis, keepdims=True) / widen(weights).sum(axis, keepdims=True)
    return Case(["mean", "x.npy", *words], files, expected.astype(result), 4, np.abs(widen(x)).max())


def scan(random: Random, size: int, dtype: str) -> Case:
    x = draw_values(random, draw_shape(random, size), dtype)
    axis, words = draw_axis(random, x.shape)
    result = np.cumsum(x[:0]).dtype
    if dtype in INTEGERS and random.random() < 0.4:
        result = x.dtype
        words += ["--dtype", dtype]
    sums = np.cumsum(x, axis, result) if dtype in INTEGERS else np.cumsum(widen(x), axis).astype(result)
    if random.random() < 0.5:
        sums = np.delete(np.insert(sums, 0, 0, axis), -1, axis)
        words += ["--exclusive"]
    if dtype in INTEGERS:
        return Case(["scan", "x.npy", *words], {"x.npy": x}, sums)
    # Sums are kept as doubles, so float32 is rounded just once.
    tolerance = 1 if np.finfo(result).bits == 32 else 1 + np.sqrt(sums.shape[axis or 0])
    return Case(["scan", "x.npy", *words], {"x.npy": x}, sums, tolerance, np.cumsum(np.abs(widen(x)), axis))


def count_bins(x: Array, bins: int, low: float, high: float) -> Array:
    values, low32, high32 = x.astype("f").ravel(), np.float32(low), np.float32(high)
    values = values[(values >= low32) & (values <= high32)]
    places = (values - low32) / (high32 - low32) * np.float32(bins)
    return np.bincount(np.minimum(bins - 1, places.astype(int)), minlength=bins)


def histogram(random: Random, size: int, dtype: str) -> Case:
    x = draw_values(random, draw_shape(random, size), dtype)
    axis, words = draw_axis(random, x.shape) if random.random() < 0.4 else (None, [])
    bins = int(random.choice([1, 7, 256, 1000, 20000] if axis is None else [1, 7, 33]))
    low, high = float(x.min()), float(x.max())
    if random.random() < 0.5:
        low, high = low + (high - low) / 3, high + (high - low) / 7
        words += [f"--range={low!r},{high!r}"]
    counts = np.apply_along_axis(count_bins, axis or 0, x.ravel() if axis is None else x, bins, low, high)
    return Case(["histogram", "x.npy", "--bins", bins, *words], {"x.npy": x}, counts)


def interp(random: Random, size: int, dtype: str) -> Case:
    y = draw_values(random, draw_shape(random, size), dtype)
    axis = int(random.integers(y.ndim))
    length, is_shared = y.shape[axis], random.random() < 0.5
    shape = [1 if is_shared else each for each in y.shape]
    shape[axis] = int(random.integers(1, 2 * length + 2))
    places = random.uniform(-1, length, shape)
    places = np.where(random.random(shape) < 0.3, np.round(2 * places) / 2, places)
    start, step = (-3, 0.25) if random.random() < 0.3 else (0, 1)
    positions = (start + step * places).astype("float32" if dtype in ("float32", "complex64") else "float64")
    places = (positions.astype(float) - start) / step
    below = np.clip(np.floor(places).astype(int), 0, length - 1)
    lower, upper = (np.take_along_axis(widen(y), i, axis) for i in (below, np.minimum(below + 1, length - 1)))
    fraction, is_nearest = places - below, random.random() < 0.4
    inside = np.where(fraction < 0.5, lower, upper) if is_nearest else lower + fraction * (upper - lower)
    expected = np.where((places >= 0) & (places <= length - 1), inside, -7).astype(np.result_type(y, "f"))
    words = ["interp", "y.npy", "p.npy", "--axis", axis, "--off-grid=-7", "--start", start, "--step", step]
    files = {"y.npy": y, "p.npy": positions.ravel() if is_shared else positions}
    if is_nearest:
        return Case([*words, "--method", "nearest"], files, expected)
    return Case(words, files, expected, 3, np.abs(widen(y)).max())


def spmm(random: Random, size: int, dtype: str) -> Case:
    """Small integers, whose products are exact. Some entries are listed twice, and some rows are empty."""
    columns = int(random.choice([1, 2, 3, 8, 17, 64, 70]))
    rows, inner = (int(length) for length in random.integers(1, size // columns + 2, 2))

    def integers(*shape: int) -> Array:
        values = random.integers(-4, 5, shape) + 1j * random.integers(-4, 5, shape)
        return (values if dtype in COMPLEX else values.real).astype(dtype)

    count = 5 * rows
    places = (random.random(count) ** 2 * rows).astype(int), random.integers(inner, size=count)
    a = scipy.sparse.coo_matrix((integers(count), places), (rows, inner))
    b, c = integers(inner, columns), integers(rows, columns)
    files, words, expected = (
        {"a.mtx": a, "b.npy": b},
        ["spmm", "a.mtx", "b.npy", "--alpha=-0.5"],
        -0.5 * (a @ b),
    )
    if random.random() < 0.4:
        files["b.npy"] = b.T.copy()
        words += ["--transposed"]
    if random.random() < 0.5:
        files["c.npy"] = c
        words += ["c.npy", "--beta", "2,1" if dtype in COMPLEX else "2"]
        expected += (2 + 1j if dtype in COMPLEX else 2) * c
    return Case([*words], files, expected.astype(dtype))


def swap_blocks(random: Random, size: int, dtype: str) -> Case:
    stack = tuple(random.integers(1, 4, random.integers(3)))
    reach = int(np.sqrt(size / np.prod(stack)))
    side = int(min(1024, reach ** random.random()))
    count = max(1, reach // side)
    words: list[object] = ["swap-blocks", "a.npy", "b.npy", "--block", side, "--output-b", "new-b.npy"]
    old, blocks = [], []
    for name in "ab":
        stride, row, column, spare = (int(each) for each in random.integers(3, size=4))
        shape = (*stack, row + (count - 1) * side * stride + side + spare, column + count * side + spare)
        old.append(draw_values(random, shape, dtype))
        corners = [(row + k * side * stride, column + k * side) for k in range(count)]
        blocks.append([np.s_[..., top : top + side, left : left + side] for top, left in corners])
        words += [f"--stride-{name}", stride, f"--offset-{name}", f"{row},{column}"]
    a, b = (each.copy() for each in old)
    for in_a, in_b in zip(*blocks, strict=True):
        a[in_a], b[in_b] = old[1][in_b], old[0][in_a]
    words += ["--size", count * side + side - 1]
    return Case(words, {"a.npy": old[0], "b.npy": old[1]}, a, more_outputs={"new-b.npy": b})


MAKERS: dict[str, tuple[Callable[[Random, int, str], Case], list[str]]] = {
    "mean": (mean, 3 * FLOATS + COMPLEX + INTEGERS),
    "scan": (scan, 3 * FLOATS + COMPLEX + INTEGERS),
    "histogram": (histogram, 3 * FLOATS + INTEGERS),
    "interp": (interp, 3 * FLOATS + COMPLEX + ["int16", "int32"]),
    "spmm": (spmm, FLOATS + COMPLEX),
    "swap-blocks": (swap_blocks, FLOATS + COMPLEX + ["uint8", "int16"]),
}


def try_seed(seed: int) -> bool:
    random = np.random.default_rng(seed)
    maker, dtypes = list(MAKERS.values())[seed % len(MAKERS)]
    case = maker(
        random, int(10 ** random.uniform(1, 6.5 if maker != spmm else 5)), str(random.choice(dtypes))
    )
    with tempfile.TemporaryDirectory() as name:
        folder = Path(name)
        words = [os.environ["SHOAL"], *case.save(folder), "--quiet", "--force", "-o"]
        launcher = ["mpirun", "--oversubscribe", "-n", str(2 + seed // len(MAKERS) % 2)]
        try:
            subprocess.run([*words, folder / "one.npy"], check=True, timeout=100)
            case.check(np.load(folder / "one.npy"), folder)
            subprocess.run(
                [*launcher, *words, folder / "more.npy", "--memory", "3M"], check=True, timeout=100
            )
            assert (folder / "one.npy").read_bytes() == (folder / "more.npy").read_bytes(), "the bits differ"
        except (AssertionError, subprocess.SubprocessError) as error:
            shapes = {name: (each.shape, str(each.dtype)) for name, each in case.files.items()}
            print(f"seed {seed}: {case.words} {shapes}: {error}", flush=True)
            return False
    return True


if __name__ == "__main__":
    first, count, jobs = (int(word) for word in [*sys.argv[1:], "1"][:3])
    with ThreadPoolExecutor(jobs) as pool:
        passed = sum(pool.map(try_seed, range(first, first + count)))
    print(f"{passed} of {count} seeds passed")
    sys.exit(passed < count)
