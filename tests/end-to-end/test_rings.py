"""Real rings, against Xtrack's results for them."""

from pathlib import Path

import numpy as np
import pytest
from beams import COORDINATES, LOSS_COLUMNS, track
from harness import reference_data

RINGS = ["psb_thin", "sps_thin", "hllhc15_thin", "sps_apertures"]


@pytest.mark.parametrize("ring", RINGS)
def test_matches_xtrack(ring: str, tmp_path: Path) -> None:
    folder = reference_data("rings") / ring
    expected = np.genfromtxt(folder / "expected.csv", delimiter=",", names=True)
    tolerance = np.genfromtxt(folder / "tolerance.csv", delimiter=",", names=True)
    for turns in (1, 10, 100):
        options = ["--particles", folder / "particles.csv", "--force"]
        found = track(folder / "line.json.gz", tmp_path / "run.h5", turns, *options)
        rows = expected["turn"] == turns
        for name in LOSS_COLUMNS:
            np.testing.assert_array_equal(found[name], expected[name][rows], f"{name} after {turns}")
        for name in COORDINATES:
            used = np.abs(found[name] - expected[name][rows]) / tolerance[name][rows]
            assert used.max() <= 1, f"{name} of particle {used.argmax()} after {turns} turns"
