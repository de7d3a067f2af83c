"""Matched beams, dynamic aperture, several lines in a run, frequency maps and loss maps."""

import json
from pathlib import Path

import numpy as np
import pytest
from beams import DEMO_RING, WIDE_BEAM, demo_ring, export, read_csv, track
from harness import assert_same_bits, read_group, refusal, shoal

EMITTANCES = ["--emittance", "2e-5,1e-5"]
BETA_GAMMA = 1e10 / 938272088.16
GRID = ["--grid", "30x5", "--radius", "1,15", *EMITTANCES]


def linear_ring(folder: Path) -> Path:
    off = {"knl": [0]}
    wide = {"pipe": {"a": 1, "b": 1}, "collimator": {"min_x": -1, "max_x": 1}}
    return demo_ring(folder / "linear.json", sf=off, sd=off, errors={"knl": [2e-4]}, **wide)


@pytest.mark.parametrize("sigma_zeta", [0.05, 1.2])
def test_a_matched_beam_keeps_its_size(sigma_zeta: float, tmp_path: Path) -> None:
    """The longer bunch fills much of its bucket, whose half length is 4 m."""
    run = tmp_path / "run.h5"
    beam = ["--gaussian", 2e4, *EMITTANCES, "--sigma-z", sigma_zeta]
    end = track(linear_ring(tmp_path), run, 1000, *beam, "--moments", "--stride", 10)
    moments = read_group(run, "moments")
    for name, asked in [("emittance_x", 2e-5), ("emittance_y", 1e-5), ("sigma_zeta", sigma_zeta)]:
        assert moments[name][0] == pytest.approx(asked, 0.02)
        assert moments[name].std() < (0.01 if "zeta" in name else 1e-3) * asked
    assert moments["sigma_x"].std() < 0.01 * moments["sigma_x"][0]
    assert np.abs(moments["mean_x"] - moments["mean_x"].mean()).max() < 0.03 * moments["sigma_x"][0]
    assert np.abs(end["zeta"]).max() < 4


def test_a_beam_with_no_length_shows_its_emittance(tmp_path: Path) -> None:
    track(DEMO_RING, tmp_path / "run.h5", 3, "--gaussian", 2e4, *EMITTANCES, "--moments")
    np.testing.assert_allclose(read_group(tmp_path / "run.h5", "moments")["emittance_x"], 2e-5, 0.02)


def test_without_cavities_both_longitudinal_sizes_are_free(tmp_path: Path) -> None:
    beam = ["--gaussian", 2e4, *EMITTANCES, "--sigma-z", 9, "--sigma-delta", 2e-3]
    assert "--4d" in refusal("track", DEMO_RING, *beam, "--turns", 1, "-o", tmp_path / "run.h5")
    assert "at most" in refusal("track", DEMO_RING, *beam[:-2], "--turns", 1, "-o", tmp_path / "run.h5")
    start = track(DEMO_RING, tmp_path / "run.h5", 0, *beam, "--4d")
    shoal("twiss", DEMO_RING, "--4d", "-o", tmp_path / "o.csv")
    assert (start["zeta"].std(), start["delta"].std()) == pytest.approx((9, 2e-3), 0.02)
    assert np.polyfit(start["delta"], start["x"], 1)[0] == pytest.approx(
        read_csv(tmp_path / "o.csv")["dx"][0], 0.03
    )


def test_a_grid_is_in_sigmas_about_the_orbit(tmp_path: Path) -> None:
    ring, run = linear_ring(tmp_path), tmp_path / "run.h5"
    start = track(ring, run, 0, "--grid", "4x2", "--radius", 8, "--delta", "0,1e-3", *EMITTANCES, "--4d")
    shoal("twiss", ring, "--4d", "-o", tmp_path / "o.csv")
    optics, grid = (
        {name: column[0] for name, column in read_csv(tmp_path / "o.csv").items()},
        export(run, "grid"),
    )
    assert list(grid["radius"][:5]) == [2, 4, 6, 8, 2] and set(grid["angle"]) == {30, 60}
    sigma_x, sigma_y = np.sqrt([2e-5 * optics["betx"] / BETA_GAMMA, 1e-5 * optics["bety"] / BETA_GAMMA])
    x = (
        optics["x"]
        + optics["dx"] * grid["delta"]
        + sigma_x * grid["radius"] * np.cos(np.radians(grid["angle"]))
    )
    np.testing.assert_allclose(start["x"], x, 1e-9)
    np.testing.assert_allclose(start["y"], sigma_y * grid["radius"] * np.sin(np.radians(grid["angle"])), 1e-9)
    np.testing.assert_array_equal(start["delta"], grid["delta"])


def test_the_aperture_is_where_losses_begin(tmp_path: Path) -> None:
    run = tmp_path / "run.h5"
    job = ["track", DEMO_RING, *GRID, "--delta", "-1e-3,0", "--turns", 300, "-o", run, "--json"]
    summary = shoal(*job, ranks=3).summary
    grid, rays = export(run, "grid"), export(run, "aperture")
    first_lost = (grid["state"] <= 0).reshape(-1, 30).argmax(axis=1)
    assert first_lost.min() > 0
    np.testing.assert_array_equal(rays["lost_radius"], grid["radius"][first_lost])
    np.testing.assert_array_equal(rays["stable_radius"], grid["radius"][first_lost - 1])
    assert summary["aperture_min"] == rays["stable_radius"].min()
    assert summary["aperture_mean"] == pytest.approx(rays["stable_radius"].mean())
    assert shoal(*job).summary["aperture_mean"] == summary["aperture_mean"]


@pytest.mark.parametrize("beam", [GRID, ["--gaussian", 37, *EMITTANCES, "--sigma-z", 0.5]])
def test_each_of_several_lines_is_tracked_as_if_alone(beam: list[object], tmp_path: Path) -> None:
    seeds = [demo_ring(tmp_path / f"{i}.json", errors={"knl": [1e-4 * i, 0, 0.4 * i, 4]}) for i in range(3)]
    options = [*beam, "--frequency-map", "--moments", "--turns", 64]
    for i, seed in enumerate(seeds):
        shoal("track", seed, *options, "-o", tmp_path / f"{i}.h5")
    for ranks in (1, 2, 5):
        shoal("track", *seeds, *options, "-o", tmp_path / "all.h5", "--force", ranks=ranks)
        for group in ("particles", "tunes", "losses", "moments"):
            found = read_group(tmp_path / "all.h5", group)
            alone = [read_group(tmp_path / f"{i}.h5", group) for i in range(3)]
            order = np.argsort(found.pop("line"), kind="stable") if "line" in found else slice(None)
            for name, column in found.items():
                np.testing.assert_array_equal(
                    column[order], np.concatenate([each[name] for each in alone]), name
                )
    assert list(export(tmp_path / "all.h5", "lines")["file"]) == list(map(str, seeds))


@pytest.mark.parametrize("mode", [[], ["--4d"]])
def test_tunes_at_small_amplitude_are_those_of_twiss(mode: list[str], tmp_path: Path) -> None:
    ring = demo_ring(tmp_path / "ring.json", errors={"knl": [1e-4, 0, 0.05, 4], "ksl": [0, 0.01]})
    expected = shoal("twiss", ring, *mode, "--json").summary
    track(
        ring,
        tmp_path / "run.h5",
        1000,
        "--grid",
        "2x3",
        "--radius",
        1e-3,
        *EMITTANCES,
        "--frequency-map",
        *mode,
    )
    tunes = export(tmp_path / "run.h5", "tunes")
    for name in ("qx", "qy", "qx_later", "qy_later"):
        np.testing.assert_allclose(tunes[name], expected[name[:2]], 0, 1e-6)
    assert tunes["diffusion"].max() < -8


def test_tunes_at_large_amplitude_are_the_peaks_of_the_spectrum(tmp_path: Path) -> None:
    run, window = tmp_path / "run.h5", 2048
    end = track(DEMO_RING, run, 2 * window, *GRID, "--4d", "--frequency-map", "--monitor", "start")
    tunes, x = read_group(run, "tunes"), read_group(run, "trajectories")["x"][:window]
    np.testing.assert_array_equal(np.isnan(tunes["qx"]), end["at_turn"] < window - 1)
    regular = tunes["diffusion"] < -7
    spectrum = abs(np.fft.rfft((x - x.mean(axis=0))[:, regular].T * np.hanning(window), 64 * window))
    assert regular.sum() > 20 and np.ptp(tunes["qx"][regular]) > 1e-3
    np.testing.assert_allclose(tunes["qx"][regular] % 1, spectrum.argmax(axis=1) / (64 * window), 0, 1e-5)


def test_a_frequency_map_resumes_while_particles_are_lent(tmp_path: Path) -> None:
    options = ["--grid", "120x1", "--radius", 20, *EMITTANCES, "--frequency-map", "--window", 100]
    track(DEMO_RING, tmp_path / "whole.h5", 230, *options)
    job = ["track", DEMO_RING, *options, "-o", tmp_path / "run.h5", "--json"]
    for _ in range(2):
        shoal(*job, "--turns", 200, "--max-time", 0, code=75, ranks=2)
    assert shoal(*job, "--turns", 200, ranks=3).summary["rebalances"] > 0
    shoal(*job, "--turns", 230)
    assert_same_bits(read_group(tmp_path / "run.h5", "tunes"), read_group(tmp_path / "whole.h5", "tunes"))


def test_the_loss_map_names_each_place(tmp_path: Path) -> None:
    end = track(DEMO_RING, tmp_path / "run.h5", 100, "--gaussian", 3000, *WIDE_BEAM, ranks=2)
    losses, names = export(tmp_path / "run.h5", "losses"), json.loads(DEMO_RING.read_text())["element_names"]
    elements, counts = np.unique(end["at_element"][end["state"] <= 0], return_counts=True)
    assert len(elements) > 3
    np.testing.assert_array_equal([losses["element"], losses["count"]], [elements, counts])
    assert list(losses["name"]) == [names[i] for i in elements]
    assert list(losses["s"]) == [2.5 * names[:i].count("drift") for i in elements]
    assert "particles losses lines" in refusal(
        "export", tmp_path / "run.h5", "--table", "tunes", "-o", tmp_path / "t.csv"
    )


@pytest.mark.parametrize(
    ("options", "cause"),
    [
        (["--grid", "10x3"], "--emittance"),
        (["--grid", "10", *EMITTANCES], "RADIIxANGLES"),
        (["--grid", "10x3", "--radius", "5,2", *EMITTANCES], "LEAST,MOST"),
        (["--gaussian", 5, "--emittance", "-1"], "normalised"),
        (["--gaussian", 5, *EMITTANCES, "--delta", 0], "--grid"),
        (["--gaussian", 5, *EMITTANCES, "--frequency-map"], "two windows"),
    ],
)
def test_contradictions_are_refused(options: list[object], cause: str, tmp_path: Path) -> None:
    assert cause in refusal("track", DEMO_RING, *options, "--turns", 10, "-o", tmp_path / "run.h5")
