"""Real rings, against Xtrack's results for them."""

import json
from pathlib import Path

import numpy as np
import pytest
from beams import COORDINATES, LOSS_COLUMNS, RINGS, line_option, read_csv, track
from harness import reference_data, shoal


@pytest.mark.parametrize("ring", RINGS)
def test_matches_xtrack(ring: str, tmp_path: Path) -> None:
    folder = reference_data("rings") / ring
    expected = np.genfromtxt(folder / "expected.csv", delimiter=",", names=True)
    tolerance = np.genfromtxt(folder / "tolerance.csv", delimiter=",", names=True)
    for turns in (1, 10, 100):
        options = ["--particles", folder / "particles.csv", "--force", *line_option(ring)]
        found = track(folder / "line.json.gz", tmp_path / "run.h5", turns, *options)
        rows = expected["turn"] == turns
        for name in LOSS_COLUMNS:
            np.testing.assert_array_equal(found[name], expected[name][rows], f"{name} after {turns}")
        for name in COORDINATES:
            used = np.abs(found[name] - expected[name][rows]) / tolerance[name][rows]
            assert used.max() <= 1, f"{name} of particle {used.argmax()} after {turns} turns"


@pytest.mark.parametrize("ring", RINGS)
def test_optics_match_xtrack(ring: str, tmp_path: Path) -> None:
    folder = reference_data("rings") / ring
    reference = json.loads((folder / "twiss.json").read_text())
    # Ten times what Xtrack's own figures move by with its step sizes.
    tune, chromaticity, beta = {"hllhc14_beambeam": (4e-5, 2e-2, 9e-4)}.get(ring, (4e-7, 9e-3, 6e-6))
    for method in reference.keys() - {"length"}:
        options = [
            "-o",
            tmp_path / f"{method}.csv",
            "--json",
            *line_option(ring),
            *["--4d"] * (method == "4d"),
        ]
        found, expected = shoal("twiss", folder / "line.json.gz", *options).summary, reference[method]
        start = {name: column[0] for name, column in read_csv(tmp_path / f"{method}.csv").items()}
        assert found["method"] == method
        assert found["length"] == pytest.approx(reference["length"], 1e-12)
        for names, tolerance in [(("qx", "qy", "qs"), tune), (("dqx", "dqy"), chromaticity)]:
            for name in names:
                assert found.get(name, 0) == pytest.approx(expected.get(name, 0), abs=tolerance), name
        assert found["momentum_compaction_factor"] == pytest.approx(
            expected["momentum_compaction_factor"], 1e-5
        )
        for name in ("betx", "bety", "alfx", "alfy", "dx", "dpx", "dy", "dpy"):
            assert start[name] == pytest.approx(expected[name], beta, beta), name
        for name, value in expected["closed_orbit"].items():
            assert start[name] == pytest.approx(value, abs=1e-10), name
