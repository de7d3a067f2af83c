"""The files that `shoal array` reads and writes, and the inputs that it refuses."""

import gzip
from pathlib import Path
from typing import Any

import h5py
import numpy as np
import pytest
import scipy.io
import scipy.sparse
from array_harness import array_words, compute
from harness import refusal, shoal

X = np.arange(3 * 50 * 7 * 301, dtype="f").reshape(3, 50, 7, 301) % 13
B = np.arange(6, dtype="f").reshape(3, 2)
MATRIX = "%%MatrixMarket matrix coordinate real general\n% a comment\n3 3 2\n1 3 1.5\n3 2 -20\n"
CSR = {"indptr": [0, 1, 1, 2], "indices": [2, 1], "data": np.array([1.5, -20], "f")}
PRODUCT = [[6, 7.5], [0, 0], [-40, -60]]


def refuse(folder: Path, *words: object, ranks: int = 1) -> str:
    message = refusal(*array_words(folder, *words), ranks=ranks)
    assert not list(folder.glob("out.npy*"))
    return message


def test_every_way_of_storing_an_array(tmp_path: Path) -> None:
    path, expected = tmp_path / "in.h5", X.cumsum(1)
    with h5py.File(path, "w", userblock_size=512) as file:
        file["plain"], file["swapped"], file["half"] = X, X.astype(">f4"), X.astype("f2")
        file.create_dataset("a/packed", data=X, chunks=(2, 9, 4, 50), compression="gzip")
    with h5py.File(tmp_path / "link.h5", "w") as file:
        file["x"] = h5py.ExternalLink(str(path), "plain")
    names = [f"{path}:{name}" for name in ("/plain", "swapped", "/half", "/a/packed")]
    for source in (*names, f"{tmp_path}/link.h5:/x", X.astype(">f4"), np.asfortranarray(X)):
        np.testing.assert_array_equal(
            compute(tmp_path, "scan", source, "--axis", 1, "--memory=200K"), expected
        )
    np.testing.assert_array_equal(compute(tmp_path, "scan", names[-1], "--memory=200K"), X.cumsum())
    assert compute(tmp_path, "mean", X > 5).item() == np.float32((X > 5).mean())


def test_an_hdf5_output_joins_the_datasets_that_are_there(tmp_path: Path) -> None:
    path = tmp_path / "data.h5"
    with h5py.File(path, "w") as file:
        file["x"], file.attrs["note"] = X, "mine"
    shoal("array", "scan", path, "--axis", 3, "-o", f"{path}:/more/sums", ranks=3)
    job = ("array", "mean", f"{path}:/x", "--axis", 0, "-o")
    assert "--force" in refusal(*job, f"{path}:/more/sums")
    assert "is an input too" in refusal(*job, f"{path}:/x", "--force")
    assert "not a plain dataset" in refusal(*job, f"{path}:/more", "--force")
    assert "/more/sums /x" in refusal("array", "mean", path, "-o", tmp_path / "out.npy")
    with h5py.File(path, "r+"):
        assert "open for writing" in refusal(*job, f"{path}:/mean")
    shoal(*job, f"{path}:/mean")
    shoal("array", "scan", f"{path}:/x", "--axis", 0, "-o", f"{path}:/mean", "--force")
    with h5py.File(path) as file:
        assert file.attrs["note"] == "mine" and file["more/sums"].fletcher32
        for name, expected in (("x", X), ("more/sums", X.cumsum(3)), ("mean", X.cumsum(0))):
            np.testing.assert_array_equal(file[name][...], expected)
    assert [each.name for each in tmp_path.iterdir()] == ["data.h5"]


@pytest.mark.parametrize("ranks", [1, 2])
def test_an_hdf5_file_with_a_user_block_is_added_to(tmp_path: Path, ranks: int) -> None:
    path = tmp_path / "data.h5"
    with h5py.File(path, "w", userblock_size=2048) as file:
        file["b"] = B
    path.write_bytes(b"a header" + path.read_bytes()[8:])
    shoal("array", "scan", f"{path}:/b", "-o", f"{path}:/sums", ranks=ranks)
    assert path.read_bytes().startswith(b"a header")
    with h5py.File(path) as file:
        np.testing.assert_array_equal(file["b"][...], B)
        np.testing.assert_array_equal(file["sums"][...], B.cumsum())


def test_a_dataset_is_guarded_however_it_is_spelt(tmp_path: Path) -> None:
    path = tmp_path / "data.h5"
    with h5py.File(path, "w") as file:
        file["group/b"], file["c"] = B, B
    for name in ("./group/b", "/group/./b", "/group//b/"):
        assert "--force" in refusal("array", "scan", f"{path}:/c", "-o", f"{path}:{name}")
        job = ("array", "scan", f"{path}:{name}", "-o", f"{path}:/group/b", "--force")
        assert "is an input too" in refusal(*job)
    swap = ("array", "swap-blocks", f"{path}:/c", f"{path}:/c", "--block", 1)
    assert "both outputs" in refusal(*swap, "-o", f"{path}:/new", "--output-b", f"{path}:./new")


def test_a_new_hdf5_file_has_a_record_and_checksums(tmp_path: Path) -> None:
    path, z = tmp_path / "new.h5", (X + 1j).astype(complex)
    np.save(tmp_path / "a.npy", z)
    np.save(tmp_path / "b.npy", -z)
    swap = ("array", "swap-blocks", tmp_path / "a.npy", tmp_path / "b.npy", "--block", 7)
    assert "both outputs" in refusal(*swap, "-o", path, "--output-b", path)
    summary = shoal(*swap, "-o", f"{path}:/a", "--output-b", f"{path}:/b", "--json", ranks=2).summary
    assert (summary["blocks"], summary["ranks"], summary["shape"]) == (1, 2, str(X.shape))
    assert shoal("info", path, "--json").summary["kind"] == "array"
    z[..., :7] *= -1
    with h5py.File(path) as file:
        np.testing.assert_array_equal([file["a"], file["b"]], [z, -z])
        offset = file["a"].id.get_chunk_info(3).byte_offset
    with path.open("r+b") as stream:
        stream.seek(offset + 40)
        stream.write(b"harm")
    assert "checksum" in refuse(tmp_path, "mean", f"{path}:/a", ranks=3)
    assert "checksum" in refusal("info", path)


def test_damaged_arrays_are_refused(tmp_path: Path) -> None:
    path = tmp_path / "bad.npy"
    np.save(path, B)
    sound = path.read_bytes()
    for content, cause in (
        (sound[:-1], "claims the shape (3, 2), or 24 bytes"),
        (sound[:40], "header is truncated"),
        (sound.replace(b"(3, 2), }" + 20 * b" ", b"(9999999999999, 999999999), }"), "9999999999999"),
        (sound.replace(b"<f4", b"<U1"), "not integers"),
        (b"1,2\n3,4\n", "not a .npy file"),
    ):
        path.write_bytes(content)
        assert cause in refuse(tmp_path, "mean", path)
    with h5py.File(tmp_path / "bad.h5", "w") as file:
        file.create_dataset("unwritten", (10**6, 10**6), "f", chunks=(9, 9))
        file["deep"], file["text"] = np.zeros((1,) * 5), "words"
    for name, cause in (
        ("unwritten", "3.6 TiB"),
        ("deep", "4 axes"),
        ("text", "not integers"),
        ("x", "/deep"),
    ):
        assert cause in refuse(tmp_path, "mean", f"{tmp_path}/bad.h5:/{name}")


@pytest.mark.parametrize(
    ("words", "cause"),
    [
        (("median", B), "not an operation"),
        (("interp", B), "VALUES POSITIONS"),
        (("scan", B, "--bins", 3), "no option --bins"),
        (("scan", B, "--axis", 2), "(3, 2) has no axis 2"),
        (("scan", B, "--dtype", "int32"), "float32 cannot be int32"),
        (("mean", B, "--axis", 0, "--weights", B.T), "(2, 3) does not go with the values' (3, 2)"),
        (("histogram", B, "--bins", 0), "from 1 to"),
        (("histogram", B, "--range", "2,1"), "'2,1'"),
        (("histogram", B + 1j), "complex"),
        (("interp", B, B.T), "(2, 3) does not go with"),
        (("swap-blocks", B, B, "--block", 0), "from 1 to 1024"),
        (("swap-blocks", B, B, "--block", 3), "holds 0 blocks of side 3"),
        (("swap-blocks", B, B, "--block", 1, "--stride-b", 3), "B, of shape (3, 2), holds 1 blocks"),
        (("swap-blocks", B, B, "--block", 1, "--stride-a", -1), "'-1'"),
        (("swap-blocks", B, B.astype(float), "--block", 1), "float64"),
        (("random", "--shape", "1e9,1e9"), "beyond the limit"),
        (("random", "--shape", "9,3", "--box", "0,0,1,1"), "each of 3 numbers"),
        (("random", "--shape", 9, "--dtype", "uint8", "--range", "0,257"), "cannot be drawn"),
    ],
    ids=lambda value: value if isinstance(value, str) else value[0],
)
def test_bad_usage_is_refused(tmp_path: Path, words: tuple[object, ...], cause: str) -> None:
    assert cause in refuse(tmp_path, *words)


def test_matrix_market_as_people_save_it(tmp_path: Path) -> None:
    path = tmp_path / "a.mtx"
    untidy = (
        "\ufeff" + MATRIX.upper().replace("\n", " \r\n\r\n").replace("3 2 -20", " 3\t2  -2.0D+01").strip()
    )
    for content in (MATRIX.encode(), untidy.encode(), gzip.compress(MATRIX.encode())):
        path.write_bytes(content)
        assert compute(tmp_path, "spmm", path, B).tolist() == PRODUCT
    lower = np.tril(np.arange(9).reshape(3, 3), -1)
    for a, options in (
        (lower + lower.T + np.eye(3), {"symmetry": "symmetric"}),
        (lower - lower.T, {"symmetry": "skew-symmetric"}),
        (lower * (1 + 2j) + lower.T * (1 - 2j), {"symmetry": "hermitian"}),
        (np.sign(lower), {"field": "pattern"}),
    ):
        scipy.io.mmwrite(path, scipy.sparse.coo_matrix(a), **options)
        np.testing.assert_array_equal(compute(tmp_path, "spmm", path, B), a @ B)


@pytest.mark.parametrize(
    ("old", "new", "cause"),
    [
        ("1 3 1.5", "1 4 1.5", "line 4: the column is '4'"),
        ("1 3 1.5", "0 3 1.5", "line 4: the row is '0'"),
        ("1.5", "1,5", "'1,5' is not a number"),
        ("1.5", "1.5 2", "more than the header allows"),
        ("3 3 2", "3 3 99999999999", "claims 99999999999 entries, and it has 2"),
        ("3 3 2", "3 3 1", "more entries"),
        ("3 3 2", "1e15 3 2", "number of rows is '1e15'"),
        ("3 3 2", "3 4 2", "needs 4 rows"),
        ("general", "symmetric", "both sides"),
        ("coordinate", "array", "'array real general'"),
    ],
)
def test_bad_matrix_market_is_refused(tmp_path: Path, old: str, new: str, cause: str) -> None:
    (tmp_path / "a.mtx").write_text(MATRIX.replace(old, new))
    assert cause in refuse(tmp_path, "spmm", tmp_path / "a.mtx", B)


def test_csr_in_hdf5(tmp_path: Path) -> None:
    def save(attributes: dict[str, Any], **changes: object) -> str:
        with h5py.File(tmp_path / "a.h5", "w") as file:
            group = file.create_group("A")
            group.update(CSR | changes)
            group.attrs.update(attributes)
        return f"{tmp_path}/a.h5:/A"

    narrow = np.array([2, -1], np.int32)
    assert "indices[1] is -1" in refuse(tmp_path, "spmm", save({}, indices=narrow), B, ranks=2)
    assert "indices[0] is 3" in refuse(tmp_path, "spmm", save({}, indices=[3, 1]), B)
    assert "indptr[2] is 0" in refuse(tmp_path, "spmm", save({}, indptr=[0, 1, 0, 2]), B)
    assert "indptr[3] is 1" in refuse(tmp_path, "spmm", save({}, indptr=[0, 1, 1, 1]), B)
    assert "tocsr" in refuse(tmp_path, "spmm", save({"encoding-type": "csc_matrix", "shape": (3, 3)}), B)
    assert "needs 5 rows" in refuse(tmp_path, "spmm", save({}, shape=(3, 5)), B)
    assert compute(tmp_path, "spmm", save({"shape": (3, 3)}), B, ranks=5).tolist() == PRODUCT


def test_fortran_order_changes_no_result(tmp_path: Path) -> None:
    places = np.array([0.5, 3, 1.25], "f")
    for name, *words in (
        ("mean", "--axis", 1, "--weights", X[0, :, 0, 0]),
        ("mean", "--axis", 0, "--weights", X[0, 0] + 1),
        ("scan",),
        ("histogram", "--axis", 2, "--bins", 5),
        ("interp", places, "--axis", 2),
    ):
        expected = compute(tmp_path, name, X, *words)
        np.testing.assert_array_equal(compute(tmp_path, name, np.asfortranarray(X), *words), expected)
    shoal("array", "scan", tmp_path / "in1.npy", "--axis", 1, "-o", tmp_path / "out.h5", ranks=2)
    with h5py.File(tmp_path / "out.h5") as file:
        np.testing.assert_array_equal(file["data"][...], X.cumsum(1))


def test_a_histogram_has_a_plot(tmp_path: Path) -> None:
    np.save(tmp_path / "x.npy", X)
    path, picture = tmp_path / "counts.h5", tmp_path / "counts.svg"
    shoal("array", "mean", tmp_path / "x.npy", "-o", path)
    assert "only a histogram" in refusal("plot", path, "-o", picture)
    shoal("array", "histogram", tmp_path / "x.npy", "--bins", 13, "-o", f"{path}:/counts")
    assert shoal("plot", path, "-o", picture, "--json").summary["shows"] == f"{X.size} values in 13 bins"


def test_a_long_matrix_market_file(tmp_path: Path) -> None:
    path, count = tmp_path / "a.mtx", 150001
    lines = [f"{i % 3 + 1} {i % 2 + 1} {i}" for i in range(count)]
    header = f"%%MatrixMarket matrix coordinate integer general\n3 2 {count}\n"
    path.write_text(header + "\n".join(lines))
    expected = [[sum(range(first, count, 6)) for first in row] for row in ((0, 3), (4, 1), (2, 5))]
    assert compute(tmp_path, "spmm", path, np.eye(2), ranks=2).tolist() == expected
    lines[140000] = lines[149000] = "1 1 one"
    path.write_text(header + "\n".join(lines))
    (tmp_path / "out.npy").unlink()
    assert "line 140003: 'one'" in refuse(tmp_path, "spmm", path, np.eye(2))
