"""Particles from every source, and from files as people save them."""

import gzip
from pathlib import Path

import numpy as np
import pytest
from beams import COORDINATES, DEMO_RING, export, track, write_particles
from harness import Columns, assert_same_bits, refusal, shoal

ROWS = np.random.default_rng(1).normal(0, 1e-3, (7, 6))


def load(folder: Path, *options: object, ranks: int = 1) -> Columns:
    return track(DEMO_RING, folder / "run.h5", 0, "--force", *options, ranks=ranks)


def as_rows(columns: Columns) -> np.typing.NDArray[np.float64]:
    return np.column_stack([columns[name] for name in COORDINATES])


@pytest.mark.parametrize(
    "text",
    [
        "x,py\n0.001,2e-5\n-0.5,0\n",
        "\ufeffx,py\r\n0.001,2e-5\r\n-0.5,0",
        "My beam\n\nPY;X [m]\n2e-5;0,001\n;\n0;-0,5\n\n",
        "# x py\n1.0D-03   2.0D-05\n# a comment\n  -5.0D-01 0\n",
        '"particle"\t"x"\t"py"\n7\t0.001\t2e-5\n8\t-.5\t0\n',
    ],
)
def test_csv_as_people_save_it(text: str, tmp_path: Path) -> None:
    (tmp_path / "beam.csv").write_bytes(text.encode())
    found = as_rows(load(tmp_path, "--particles", tmp_path / "beam.csv"))
    assert found.tolist() == [[0.001, 0, 0, 2e-5, 0, 0], [-0.5, 0, 0, 0, 0, 0]]


@pytest.mark.parametrize(
    ("text", "cause"),
    [
        ("", "no header"),
        ("0.1,0.2\n", "no header"),
        ("x,y\n", "no particles"),
        ("x,y\n0,0\n0,0\n0,nan\n", "line 4: y is 'nan'"),
        ("x,y\n0,0\n0\n", "line 3: y is ''"),
        ("x,y\n0,0,0\n", "line 2 has 3 values"),
        ("x,y\n#DIV/0!,0\n0,0\n", "line 2: x is '#DIV/0!'"),
        ("x,y\n0,0\n#N/A,0\n", "line 3: x is '#N/A'"),
        ("x,x\n0,0\n", "two columns"),
        ("x [mm],y\n0,0\n", "convert it to metres"),
        ("x,xp\n0,0\n", "'xp' is unknown"),
        ("x,delta\n0,-1\n", "above -1"),
    ],
)
def test_bad_csv_is_refused(text: str, cause: str, tmp_path: Path) -> None:
    beam = tmp_path / "beam.csv"
    beam.write_text(text)
    message = refusal("track", DEMO_RING, "--particles", beam, "--turns", 1, "-o", tmp_path / "o.h5", ranks=2)
    assert str(beam) in message and cause in message
    assert list(tmp_path.iterdir()) == [beam]


@pytest.mark.parametrize("ending", ["\n", "\r\n", "\r"])
def test_a_long_table_keeps_its_order_and_line_numbers(tmp_path: Path, ending: str) -> None:
    """It is read ahead in pieces, and parsed and printed on several threads."""
    values = np.arange(70000) / 2**20
    rows, path = ["x", *map(str, values.tolist())], tmp_path / "long.csv"
    path.write_bytes(ending.join(rows).encode())
    np.testing.assert_array_equal(load(tmp_path, "--particles", path)["x"], values)
    np.testing.assert_array_equal(export(tmp_path / "run.h5", "particles")["x"], values)
    rows[60000] = rows[50000] = "?"
    path.write_bytes(ending.join(rows).encode())
    assert "line 50001:" in refusal(
        "track", DEMO_RING, "--particles", path, "--turns", 1, "-o", tmp_path / "bad.h5"
    )


def test_arrays_and_gzip(tmp_path: Path) -> None:
    for array in (ROWS, np.asfortranarray(ROWS), ROWS.astype(np.float32)):
        np.save(tmp_path / "beam.npy", array)
        np.testing.assert_array_equal(
            as_rows(load(tmp_path, "--particles", tmp_path / "beam.npy", ranks=2)), array
        )
    packed = tmp_path / "beam.csv.gz"
    packed.write_bytes(gzip.compress(write_particles(tmp_path / "beam.csv", ROWS).read_bytes()))
    np.testing.assert_array_equal(as_rows(load(tmp_path, "--particles", packed)), ROWS)


def test_bad_arrays_are_refused(tmp_path: Path) -> None:
    beam = tmp_path / "beam.npy"
    job = ["track", DEMO_RING, "--particles", beam, "--turns", 1, "-o", tmp_path / "o.h5"]
    np.save(beam, ROWS.T)
    assert "(N, 6)" in refusal(*job)
    np.save(beam, np.where(ROWS[6, 2] == ROWS, np.inf, ROWS))
    assert "particle 6" in refusal(*job, ranks=3)
    beam.write_bytes(beam.read_bytes()[:-8])
    assert "truncated" in refusal(*job)


def test_count_repeats_and_cuts(tmp_path: Path) -> None:
    beam = write_particles(tmp_path / "beam.csv", ROWS)
    for count in (4, 100):
        found = as_rows(load(tmp_path, "--particles", beam, "--count", count, ranks=3))
        np.testing.assert_array_equal(found, np.resize(ROWS, (count, 6)))


def test_a_run_or_its_export_carries_on(tmp_path: Path) -> None:
    beam = write_particles(tmp_path / "beam.csv", ROWS * [12, 0.1, 1, 0.1, 1, 1])
    whole = track(DEMO_RING, tmp_path / "whole.h5", 60, "--particles", beam)
    half = track(DEMO_RING, tmp_path / "half.h5", 30, "--particles", beam)
    assert 0 < np.sum(half["state"] == 1) < len(ROWS)
    shoal("export", tmp_path / "half.h5", "-o", tmp_path / "half.csv")
    assert (
        (tmp_path / "half.csv")
        .read_text()
        .startswith("particle,x,px,y,py,zeta,delta,state,at_turn,at_element\n")
    )
    for name in ("half.h5", "half.csv"):
        assert_same_bits(track(DEMO_RING, tmp_path / f"{name}.h5", 30, "--particles", tmp_path / name), whole)


def test_drawn_beams_have_the_distribution_asked_for(tmp_path: Path) -> None:
    count, sigmas = 200_000, np.array([1e-3, 2e-5, 3e-3, 4e-5, 0.1, 1e-3])
    error = 5 / np.sqrt(count)
    scaled = as_rows(load(tmp_path, "--gaussian", count, "--sigma", ",".join(map(str, sigmas)))) / sigmas
    np.testing.assert_allclose(scaled.mean(axis=0), 0, atol=error)
    np.testing.assert_allclose(np.cov(scaled.T), np.eye(6), atol=2 * error)
    np.testing.assert_allclose(np.mean(scaled**4, axis=0), 3, atol=10 * error)

    uniform = load(tmp_path, "--uniform", count, "--range", "y=1:3")
    np.testing.assert_allclose(np.quantile(uniform["y"], [0, 0.25, 1]), [1, 1.5, 3], atol=error)
    assert not uniform["x"].any()
    assert (load(tmp_path, "--uniform", count, "--range", "y=1:3", "--seed", 1)["y"] != uniform["y"]).all()
