"""Trajectories and moments: their values, and their history through stops, kills and damage."""

import json
from pathlib import Path

import numpy as np
import pytest
from beams import COORDINATES, DEMO_RING, WIDE_BEAM, export, track, write_line
from harness import assert_same_bits, kill_all, read_group, refusal, shoal, start, wait_for

BEAM = ["--gaussian", 300, *WIDE_BEAM]
WATCH = ["--monitor", "collimator,qd", "--monitor-particles", "90:210", "--moments", "--stride", 3]


def job(output: Path, turns: int) -> list[object]:
    return ["track", DEMO_RING, *BEAM, *WATCH, "--turns", turns, "-o", output, "--json"]


def assert_same_as_unbroken(output: Path, turns: int) -> None:
    assert list(output.parent.iterdir()) == [output]
    whole = output.with_name("whole.h5")
    shoal(*job(whole, turns))
    for group in ("particles", "trajectories", "moments", "monitors"):
        assert_same_bits(read_group(output, group), read_group(whole, group))


def test_a_monitor_sees_what_a_line_that_ends_there_gives(tmp_path: Path) -> None:
    track(DEMO_RING, tmp_path / "run.h5", 8, *BEAM, "--monitor", "start,q[d]", ranks=2)
    seen, monitors = (
        read_group(tmp_path / "run.h5", "trajectories"),
        read_group(tmp_path / "run.h5", "monitors"),
    )
    assert list(monitors["name"]) == [b"rf", *[b"qd"] * 16] and monitors["s"][2] == 15
    line = json.loads(DEMO_RING.read_text())
    beta0 = 1e10 / np.hypot(1e10, 938272088.16)
    line["elements"]["rf"] |= {"harmonic": 0, "frequency": 20 * beta0 * 299792458 / 160}
    line["element_names"] = line["element_names"][: monitors["element"][9]]
    at_start = track(DEMO_RING, tmp_path / "first.h5", 1, *BEAM)
    further = track(
        write_line(tmp_path / "part.json", line),
        tmp_path / "part.h5",
        1,
        "--particles",
        tmp_path / "first.h5",
    )
    assert (further["state"] > 0).sum() < (at_start["state"] > 0).sum() < 300
    for monitor, expected in [(0, at_start), (9, further)]:
        row = (seen["turn"] == 1) & (seen["monitor"] == monitor)
        for name in COORDINATES:
            wanted = np.where(expected["state"] > 0, expected[name], np.nan)
            np.testing.assert_allclose(seen[name][row][0], wanted, 0, 1e-12)


def test_moments_are_those_of_the_trajectories(tmp_path: Path) -> None:
    run = tmp_path / "run.h5"
    track(
        DEMO_RING,
        run,
        30,
        "--gaussian",
        9000,
        *WIDE_BEAM,
        "--monitor",
        "collimator",
        "--moments-at",
        "collimator",
    )
    seen, moments = read_group(run, "trajectories"), read_group(run, "moments")
    np.testing.assert_array_equal(moments["count"], np.isfinite(seen["x"]).sum(axis=1))
    assert moments["count"][-1] < moments["count"][0] == 9000
    for name in COORDINATES:
        np.testing.assert_allclose(moments[f"sigma_{name}"], np.nanstd(seen[name], axis=1), 1e-12)
        np.testing.assert_allclose(moments[f"mean_{name}"], np.nanmean(seen[name], axis=1), 1e-9)
    last = np.array([seen[name][-1] for name in ("x", "px", "delta")])
    covariance = np.cov(last[:, np.isfinite(last[0])], bias=True)
    area = np.sqrt(np.linalg.det(covariance) / covariance[2, 2])
    assert moments["emittance_x"][-1] == pytest.approx(area * 1e10 / 938272088.16, 1e-10)


def test_moments_have_the_same_bits_while_particles_are_lent(tmp_path: Path) -> None:
    beam = ["--grid", "500x1", "--emittance", 2e-5, "--moments-at", "rf,sd", "--turns", 40, "--json"]
    shoal("track", DEMO_RING, *beam, "-o", tmp_path / "one.h5")
    assert shoal("track", DEMO_RING, *beam, "-o", tmp_path / "three.h5", ranks=3).summary["rebalances"] > 0
    assert_same_bits(read_group(tmp_path / "three.h5", "moments"), read_group(tmp_path / "one.h5", "moments"))


def test_history_survives_a_kill(tmp_path: Path) -> None:
    output = tmp_path / "run.h5"
    process = start(*job(output, 10**9), "--checkpoint-every", "0.01s", ranks=3)
    wait_for(tmp_path, "*.partial/state-*[1-9][0-9][0-9].h5", process)
    kill_all(process)
    step = shoal("info", output, "--json").summary["step"]
    assert shoal(*job(output, step + 20), ranks=2).summary["resumed_from"] == step
    assert_same_as_unbroken(output, step + 20)


def test_history_goes_on_with_more_turns(tmp_path: Path) -> None:
    output = tmp_path / "run.h5"
    shoal(*job(output, 50), ranks=2)
    shoal(*job(output, 100), "--max-time", 0, code=75)
    output.unlink()
    assert shoal(*job(output, 100), ranks=5).summary["resumed_from"] == 51
    assert_same_as_unbroken(output, 100)


def test_damaged_history_is_made_again(tmp_path: Path) -> None:
    output = tmp_path / "run.h5"
    for _ in range(4):
        shoal(*job(output, 20), "--max-time", 0, code=75)
    last = max(tmp_path.glob("*.partial/history-*.h5"))
    last.write_bytes(last.read_bytes()[:5000])
    outcome = shoal(*job(output, 20))
    assert outcome.summary["resumed_from"] == 3 and last.name in outcome.stderr
    assert_same_as_unbroken(output, 20)


def test_an_unfinished_run_exports_its_history(tmp_path: Path) -> None:
    output = tmp_path / "run.h5"
    for _ in range(4):
        shoal(*job(output, 7), "--max-time", 0, code=75)
    early = export(output, "trajectories")
    assert list(export(output, "moments")["turn"]) == [0, 3]
    shoal(*job(output, 7))
    whole, stored = export(output, "trajectories"), read_group(output, "trajectories")
    np.testing.assert_equal(early, {name: column[whole["turn"] < 4] for name, column in whole.items()})
    np.testing.assert_array_equal(whole["py"], stored["py"].ravel())
    assert list(whole["particle"][:121]) == [*range(90, 210), 90]
    assert list(whole["name"][119:121]) == ["collimator", "qd"]


def test_only_the_chosen_columns_are_kept(tmp_path: Path) -> None:
    track(
        DEMO_RING,
        tmp_path / "run.h5",
        2,
        *BEAM,
        "--monitor",
        "rf",
        "--monitor-columns",
        "y,delta",
        "--monitor-particles",
        4,
    )
    shapes = {name: column.shape for name, column in read_group(tmp_path / "run.h5", "trajectories").items()}
    assert shapes == {"turn": (2,), "monitor": (2,), "particle": (4,), "y": (2, 4), "delta": (2, 4)}


@pytest.mark.parametrize(
    ("options", "cause"),
    [
        (["--monitor", "colimator"], "such as collimator"),
        (["--monitor", "rf", "--monitor-particles", "300:400"], "number 299"),
        (["--monitor", "rf", "--monitor-columns", "z"], "zeta"),
        (["--stride", 2], "--monitor"),
    ],
)
def test_bad_monitors_are_refused(options: list[object], cause: str, tmp_path: Path) -> None:
    assert cause in refusal(
        "track", DEMO_RING, *BEAM, *options, "--turns", 9, "-o", tmp_path / "run.h5", ranks=2
    )
