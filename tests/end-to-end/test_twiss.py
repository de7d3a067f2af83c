"""The optics, against plain transfer matrices."""

import json
from pathlib import Path
from typing import Any

import numpy as np
import pytest
from beams import COORDINATES, DEMO_RING, demo_ring, export, read_csv, track, write_line, write_particles
from harness import refusal, shoal
from numpy.typing import NDArray

Matrix = NDArray[np.float64]
SYMPLECTIC = np.kron(np.eye(2), [[0, 1], [-1, 0]])


def element_matrix(element: dict[str, Any]) -> Matrix:
    matrix = np.eye(4)
    matrix[0, 1] = matrix[2, 3] = element["length"] if element["__class__"] == "Drift" else 0
    normal, skew = (element.get(name, [0, 0])[1] for name in ("knl", "ksl"))
    matrix[1::2, ::2] = [[-normal, skew], [skew, normal]]
    return matrix


def coupled_ring() -> dict[str, Any]:
    elements = {
        "drift": {"__class__": "Drift", "length": 3.0},
        "=focus": {"__class__": "Multipole", "knl": [0, 0.45]},
        'de"focus, too': {"__class__": "Multipole", "knl": [0, -0.41]},
        "skew": {"__class__": "Multipole", "ksl": [0, 0.03]},
    }
    names = ["skew", *["=focus", "drift", 'de"focus, too', "drift"] * 10]
    return {"elements": elements, "element_names": names, "particle_ref": {"p0c": 1e10}}


def test_coupled_optics_follow_the_eigenvectors(tmp_path: Path) -> None:
    ring = coupled_ring()
    summary = shoal(
        "twiss", write_line(tmp_path / "ring.json", ring), "-o", tmp_path / "o.csv", "--json"
    ).summary
    found = read_csv(tmp_path / "o.csv")
    maps = [np.eye(4)]
    for name in ring["element_names"]:
        maps.append(element_matrix(ring["elements"][name]) @ maps[-1])
    vectors = np.linalg.eig(maps[-1])[1].T
    modes = [v / np.sqrt(area) for v in vectors if (area := v.real @ SYMPLECTIC @ v.imag) > 0]
    first, second = (np.array(maps) @ v for v in sorted(modes, key=lambda v: (v[0] * v[1].conj()).imag))

    for suffix, mode, row in [("x", first, 0), ("y", second, 2), ("x2", second, 0), ("y1", first, 2)]:
        np.testing.assert_allclose(found[f"bet{suffix}"], abs(mode[:, row]) ** 2, 1e-8)
        np.testing.assert_allclose(
            found[f"alf{suffix}"], -(mode[:, row] * mode[:, row + 1].conj()).real, 1e-8, 1e-9
        )
    for axis, position in [("x", first[:, 0]), ("y", second[:, 2])]:
        advance = np.unwrap(np.angle(position / position[0])) / (2 * np.pi)
        np.testing.assert_allclose(found[f"mu{axis}"], advance, atol=1e-9)
        assert summary[f"q{axis}"] == pytest.approx(advance[-1], abs=1e-9)
    assert found["betx2"].max() > 0.01
    assert summary["method"] == "4d" and "qs" not in summary
    assert list(found["name"][[1, 3, -1]]) == ["'=focus", 'de"focus, too', "_end_point"]


def test_the_closed_orbit_closes(tmp_path: Path) -> None:
    ring = demo_ring(
        tmp_path / "ring.json", errors={"knl": [3e-4, 0, 0.05], "ksl": [2e-5]}, rf={"phase": 2.9}
    )
    shoal("twiss", ring, "-o", tmp_path / "o.csv", ranks=2)
    orbit = [read_csv(tmp_path / "o.csv")[name][0] for name in COORDINATES]
    end = track(ring, tmp_path / "run.h5", 100, "--particles", write_particles(tmp_path / "p.csv", orbit))
    assert abs(orbit[0]) > 1e-4 and abs(orbit[4]) > 0.1
    np.testing.assert_allclose([end[name][0] for name in COORDINATES], orbit, atol=1e-9)


def test_every_format_holds_the_same_table(tmp_path: Path) -> None:
    for name in ("o.csv", "o.tfs", "stored.h5"):
        summary = shoal("twiss", DEMO_RING, "-o", tmp_path / name, "--json").summary
    table = read_csv(tmp_path / "o.csv")
    np.testing.assert_equal(export(tmp_path / "stored.h5", "optics"), table)
    rows = [row.split() for row in (tmp_path / "o.tfs").read_text().splitlines()]
    assert float(next(row[3] for row in rows if row[:2] == ["@", "Q1"])) == summary["qx"]
    column = next(row for row in rows if row[0] == "*").index("BETY") - 1
    assert [float(row[column]) for row in rows if row[0][0] == '"'] == list(table["bety"])
    assert "--force" in refusal("twiss", DEMO_RING, "-o", tmp_path / "o.csv")
    assert ".tfs" in refusal("twiss", DEMO_RING, "-o", tmp_path / "o.txt")


@pytest.mark.parametrize(
    ("changes", "cause"),
    [
        ({"errors": {"knl": [0, -0.08]}}, "vertical motion grows"),
        ({"errors": {"knl": [1e-4, 0.5]}}, "horizontal motion grows"),
        ({"qd": {"knl": [0, -0.02]}}, "unstable"),
        ({"rf": {"phase": 0}}, "longitudinal motion grows"),
    ],
)
def test_an_unstable_ring_is_refused(changes: dict[str, Any], cause: str, tmp_path: Path) -> None:
    assert cause in refusal("twiss", demo_ring(tmp_path / "ring.json", **changes))


def test_an_open_line_is_refused(tmp_path: Path) -> None:
    line = json.loads(DEMO_RING.read_text()) | {"element_names": ["drift", "drift"]}
    assert "open line" in refusal("twiss", write_line(tmp_path / "line.json", line), ranks=2)
