"""The operations of `shoal array` against NumPy and SciPy, and their edge cases."""

from pathlib import Path

import numpy as np
import pytest
import scipy.interpolate
import scipy.io
import scipy.sparse
import scipy.stats
from array_cases import MAKERS, Array, count_bins
from array_harness import compute
from harness import reference_data, shoal

SEEDED = [
    *((name, "float32", size) for name in MAKERS for size in (5, 3000)),
    *(("mean", dtype, 700) for dtype in ("complex128", "uint8")),
    *(("scan", dtype, 700) for dtype in ("complex64", "int16", "uint64")),
    *(("histogram", dtype, 700) for dtype in ("float64", "int8")),
    *(("interp", dtype, 700) for dtype in ("complex64", "int32")),
    ("spmm", "complex128", 700),
    ("swap-blocks", "complex128", 700),
]


@pytest.mark.parametrize(("seed", "kind"), list(enumerate(SEEDED)), ids=str)
def test_agrees_with_the_oracle(tmp_path: Path, seed: int, kind: tuple[str, str, int]) -> None:
    name, dtype, size = kind
    case = MAKERS[name][0](np.random.default_rng(seed), size, dtype)
    shoal(*case.save(tmp_path), "-o", tmp_path / "out.npy")
    case.check(np.load(tmp_path / "out.npy"), tmp_path)


@pytest.mark.parametrize("name", MAKERS)
def test_ranks_and_tiles_give_the_same_bits(tmp_path: Path, name: str) -> None:
    case = MAKERS[name][0](np.random.default_rng(100), 30000 if name == "spmm" else 300000, "float64")
    words = case.save(tmp_path)
    for ranks, memory in ((1, "1G"), (2, "600K"), (3, "2M"), (5, "1G")):
        shoal(*words, "-o", tmp_path / f"{ranks}.npy", "--memory", memory, "--force", ranks=ranks)
        assert (tmp_path / f"{ranks}.npy").read_bytes() == (tmp_path / "1.npy").read_bytes()
    case.check(np.load(tmp_path / "1.npy"), tmp_path)


@pytest.mark.parametrize("shape", [(200003,), (2, 40001, 3)])
def test_sums_are_handed_from_rank_to_rank(tmp_path: Path, shape: tuple[int, ...]) -> None:
    x = np.random.default_rng(0).lognormal(0, 5, shape)
    axis = int(np.argmax(shape))
    for name, expected in (("mean", x.mean(axis, keepdims=True)), ("scan", x.cumsum(axis))):
        alone = compute(tmp_path, name, x, "--axis", axis)
        np.testing.assert_allclose(alone, expected, rtol=1e-12)
        np.testing.assert_array_equal(
            compute(tmp_path, name, x, "--axis", axis, "--memory=500K", ranks=3), alone
        )


def test_means_of_awkward_values(tmp_path: Path) -> None:
    x = np.array([[1, 2, 6], [1, np.nan, 3], [4, 5, 6], [4, 5, 6], [1, 2, 3]], "f")
    w = np.array([[1, -1, 2], [1, 0, 1], [0, 0, 0], [1, -2, 1], [0, 1, 0]], "f")
    found = compute(tmp_path, "mean", x, "--weights", w, "--axis", 1)
    np.testing.assert_array_equal(found.ravel(), [5.5, np.nan, np.nan, np.nan, 2])
    square = x[2:]
    found = compute(tmp_path, "mean", square, "--weights", w[0], "--axis", 0)
    np.testing.assert_array_equal(found[0], np.average(square, 0, w[0]))
    assert compute(tmp_path, "mean", np.full(3_000_000, 0.1, "f")) == np.float32(0.1)


def test_empty_axes(tmp_path: Path) -> None:
    empty, places = np.zeros((3, 0), "f"), np.array([0, 1], "f")
    for words, expected in (
        (("mean", empty, "--axis", 1), np.full((3, 1), np.nan)),
        (("mean", empty, "--axis", 0), np.zeros((1, 0))),
        (("mean", np.array(2.5, "f")), np.array(2.5)),
        (("scan", empty, "--axis", 1), empty),
        (("histogram", empty, "--bins", 2), np.zeros(2)),
        (("histogram", empty, "--bins", 2, "--axis", 1), np.zeros((3, 2))),
        (("interp", empty, places, "--axis", 1, "--off-grid", 4), np.full((3, 2), 4)),
        (("interp", places, places[:0]), np.zeros(0)),
        (("random", "--shape", "0,3"), np.zeros((0, 3))),
    ):
        found = compute(tmp_path, *words)
        assert found.shape == expected.shape
        np.testing.assert_array_equal(found, expected)


def test_scans_widen_integers_and_carry_nan(tmp_path: Path) -> None:
    large = np.full(5, 2**31 - 1, np.int32)
    np.testing.assert_array_equal(compute(tmp_path, "scan", large), np.cumsum(large, dtype=np.int64))
    found = compute(tmp_path, "scan", np.array([1, np.nan, 2], "f"), "--exclusive")
    np.testing.assert_array_equal(found, [0, 1, np.nan])


def test_the_histogram_rule(tmp_path: Path) -> None:
    whole = np.arange(101)
    counts = compute(tmp_path, "histogram", whole, "--bins", 100)
    np.testing.assert_array_equal(counts, count_bins(whole, 100, 0, 100))
    assert counts[[52, 53, 58, 59, 99]].tolist() == [2, 0, 2, 0, 2]
    for values, expected in (
        (np.array([0, np.nan, np.inf, -np.inf, 1, 4], "f"), [1, 1, 0, 1]),
        (np.full(7, 3, "f"), [7, 0, 0, 0]),
        (np.full(7, np.nan, "f"), [0, 0, 0, 0]),
        (np.array([-3e38, -1e38, 3e38], "f"), [1, 1, 0, 1]),
        (1.7e18 + 1024.0 * np.arange(8), [2, 2, 2, 2]),  # all one float32
    ):
        assert compute(tmp_path, "histogram", values, "--bins", 4).tolist() == expected
    many = compute(tmp_path, "histogram", whole.astype("f"), "--bins", 300000)
    np.testing.assert_array_equal(many, count_bins(whole, 300000, 0, 100))


def test_interpolation_at_the_edges(tmp_path: Path) -> None:
    y = np.array([1, 2, np.nan, 8], "f")
    places = np.array([-0.1, 0, 0.5, 1, 2.5, 3, 3.01, np.inf, np.nan], "f")
    np.testing.assert_array_equal(
        compute(tmp_path, "interp", y, places), [0, 1, 1.5, 2, np.nan, 8, 0, 0, np.nan]
    )
    nearest = scipy.interpolate.interp1d(range(4), y, "nearest-up", bounds_error=False, fill_value=np.nan)
    found = compute(tmp_path, "interp", y, places, "--method", "nearest", "--off-grid", "nan")
    np.testing.assert_array_equal(found, [*nearest(places[:-1]), np.nan])


def test_interpolation_of_more_samples_than_fit(tmp_path: Path) -> None:
    random = np.random.default_rng(0)
    y = random.normal(size=100001)
    places: Array = np.append(random.uniform(-9, 100009, 20000), np.arange(100001))
    found = compute(tmp_path, "interp", y, places, "--memory", "400K", ranks=2)
    np.testing.assert_allclose(found, np.interp(places, np.arange(len(y)), y, 0, 0), rtol=0, atol=1e-14)


@pytest.mark.parametrize("name", ["cryg2500", "zenios"])
def test_real_matrices(tmp_path: Path, name: str) -> None:
    path = reference_data(f"matrices/{name}.mtx")
    a = scipy.io.mmread(path).tocsr()
    b = np.random.default_rng(0).normal(size=(a.shape[1], 19))
    assert np.all(np.abs(compute(tmp_path, "spmm", path, b, ranks=2) - a @ b) <= 1e-14 * (abs(a) @ abs(b)))


def test_a_beta_of_zero_never_reads_c(tmp_path: Path) -> None:
    scipy.io.mmwrite(tmp_path / "a.mtx", scipy.sparse.coo_matrix([[0, 2.0], [0, 0]]))
    words = ("spmm", tmp_path / "a.mtx", np.array([np.nan, 3]), np.array([np.nan, 5]))
    np.testing.assert_array_equal(compute(tmp_path, *words, "--beta", 0), [6, 0])
    np.testing.assert_array_equal(compute(tmp_path, *words), [np.nan, 5])


def test_swapping_leaves_the_remainder(tmp_path: Path) -> None:
    a = np.zeros((5, 5), "f")
    found = compute(tmp_path, "swap-blocks", a, a + 1, "--block", 2)
    np.testing.assert_array_equal(found, np.pad(np.kron(np.eye(2), np.ones((2, 2))), (0, 1)))


def test_random_points(tmp_path: Path) -> None:
    box = ("random", "--shape", "5e4,3", "--box=-1,0,10,1,0.5,20")
    points = compute(tmp_path, *box)
    for column, low, width in zip(points.T, (-1, 0, 10), (2, 0.5, 10), strict=True):
        assert low <= column.min() and column.max() < low + width
        assert scipy.stats.kstest(column, "uniform", (low, width)).pvalue > 1e-3
    np.testing.assert_array_equal(compute(tmp_path, *box, "--memory", "100K", ranks=2), points)
    assert not np.any(compute(tmp_path, *box, "--seed", 1) == points)

    bell = ("random", "--shape", "5e4,3", "--gaussian", "--mean", "1,2,3", "--sigma", 0.5)
    points = compute(tmp_path, *bell)
    for column, mean in zip(points.T, (1, 2, 3), strict=True):
        assert scipy.stats.kstest(column, scipy.stats.norm(mean, 0.5).cdf).pvalue > 1e-3
    assert np.abs(np.corrcoef(points.T) - np.eye(3)).max() < 0.02
    np.testing.assert_array_equal(compute(tmp_path, *bell, "--memory", "100K", ranks=5), points)


def test_random_values_stay_below_their_end(tmp_path: Path) -> None:
    dice = compute(tmp_path, "random", "--shape", 6000, "--dtype", "int8", "--range=-3,3")
    assert dice.dtype == np.int8 and np.unique(dice).tolist() == [-3, -2, -1, 0, 1, 2]
    assert scipy.stats.chisquare(np.bincount(dice + 3)).pvalue > 1e-3
    narrow = compute(
        tmp_path, "random", "--shape", 999, "--dtype", "complex64", "--range", f"{2**23},{2**23 + 2}"
    )
    assert np.unique(narrow.view("f")).tolist() == [2**23, 2**23 + 1]


@pytest.mark.parametrize("dtype", ["float32", "float64"])
def test_interpolation_of_long_rows_at_scattered_places(tmp_path: Path, dtype: str) -> None:
    """A GPU has a kernel for these, unless --memory cuts the positions."""
    random = np.random.default_rng(0)
    y, places = (
        random.normal(size=(3, 12001)).astype(dtype),
        random.uniform(-9, 12009, (3, 9001)).astype(dtype),
    )
    places[:, :5] = 0, 4096, 8192, 12000, np.nan
    found = compute(tmp_path, "interp", y, places, "--axis", 1)
    expected = [np.interp(p, np.arange(len(line)), line, 0, 0) for p, line in zip(places, y, strict=True)]
    np.testing.assert_allclose(found, expected, rtol=0, atol=8 * np.finfo(dtype).eps)
    assert compute(tmp_path, "interp", y, places, "--axis", 1, "--memory=200K").tobytes() == found.tobytes()
