"""The number of ranks does not change the answer."""

from pathlib import Path

import numpy as np
import pytest
from beams import DEMO_RING, WIDE_BEAM, track, write_particles
from harness import assert_same_bits, read_group, shoal


@pytest.mark.parametrize("count", [3, 1001])
def test_drawn_beams_give_the_same_bits(count: int, tmp_path: Path) -> None:
    options = ["--gaussian", count, *WIDE_BEAM]
    alone = track(DEMO_RING, tmp_path / "1.h5", 200, *options)
    for ranks in (2, 3, 5):
        assert_same_bits(track(DEMO_RING, tmp_path / f"{ranks}.h5", 200, *options, ranks=ranks), alone)


def test_survivors_are_rebalanced_and_come_home(tmp_path: Path) -> None:
    rows = np.zeros((3000, 6))
    rows[:, 0] = np.linspace(0, 0.04, len(rows))
    options = ["--particles", write_particles(tmp_path / "beam.csv", rows), "--checkpoint-every", "0.001s"]
    alone = track(DEMO_RING, tmp_path / "1.h5", 300, *options)
    assert 0.2 < np.mean(alone["state"] == 1) < 0.8
    output = tmp_path / "3.h5"
    summary = shoal("track", DEMO_RING, "--turns", 300, "-o", output, "--json", *options, ranks=3).summary
    assert summary["rebalances"] > 0
    assert summary["alive"] == np.sum(alone["state"] == 1)
    assert summary["particle_turns"] == alone["at_turn"].sum()
    assert_same_bits(read_group(output, "particles"), alone)


def test_two_ranks_take_different_devices() -> None:
    two_devices = {"POCL_DEVICES": "pthread pthread"}
    bindings = shoal("devices", "--json", "--device", "cpu", ranks=2, env=two_devices).summary["bindings"]
    assert len({binding["index"] for binding in bindings}) == 2


def test_device_memory_is_small_and_shared_out(tmp_path: Path) -> None:
    count = 1_000_000
    for ranks in (1, 3):
        options = ["--gaussian", count, *WIDE_BEAM, "--turns", 0, "-o", tmp_path / f"{ranks}.h5", "--json"]
        assert shoal("track", DEMO_RING, *options, ranks=ranks).summary["device_bytes"] <= 200 * count / ranks
