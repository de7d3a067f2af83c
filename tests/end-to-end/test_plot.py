"""shoal plot: the words of an SVG file, and pixels that follow the data."""

import json
import re
from pathlib import Path
from typing import Any
from xml.etree import ElementTree

import numpy as np
import pytest
from harness import ROOT, read_group, refusal, shoal
from numpy.typing import NDArray
from PIL import Image

RING = ROOT / "jobs/demo-ring.json"
RESONANT_RING = ROOT / "jobs/resonant-ring.json"
EMITTANCE = ("--emittance", "1e-5,1e-5")
BLUE, ORANGE, YELLOW, VIOLET = (0, 114, 178), (213, 94, 0), (253, 231, 37), (68, 1, 84)
ODD_NAME = "a#ub <b>&#[9999] %s"


def words(run: Path, *options: object) -> list[str]:
    """The lines of the SVG file's title and description."""
    output = run.with_suffix(".svg")
    outcome = shoal("plot", run, "-o", output, "--force", *options)
    assert "PLPLOT" not in outcome.stderr and "Pango" not in outcome.stderr
    assert output.stat().st_size < 1.5e6
    root = ElementTree.parse(output).getroot()
    return (root.findtext("{*}title", "") + root.findtext("{*}desc", "")).splitlines()


def pixels(run: Path, *options: object) -> NDArray[Any]:
    output = run.with_suffix(".png")
    shoal("plot", run, "-o", output, "--force", *options)
    return np.asarray(Image.open(output).convert("RGB")).astype(int)


def first_panel(picture: NDArray[Any]) -> NDArray[Any]:
    """What lies within the top left frame, with rows from the bottom."""
    inked = picture.min(axis=2) < 200
    top = np.flatnonzero(inked[:, 200:500].all(axis=1))[0]
    left, right = 201 - np.argmin(inked[top, 200::-1]), 200 + np.argmin(inked[top, 200:])
    bottom = top + np.argmin(inked[top:, left : left + 3].any(axis=1))
    return picture[top:bottom, left:right][::-1]


def find(panel: NDArray[Any], colour: tuple[int, int, int]) -> tuple[NDArray[Any], NDArray[Any]]:
    """Where a colour is, as shares of the panel's width and height."""
    rows, columns = np.nonzero(np.abs(panel - colour).max(axis=2) < 25)
    assert rows.size
    return columns / panel.shape[1], rows / panel.shape[0]


def track(folder: Path, *options: object, code: int = 0) -> Path:
    shoal("track", *options, "-o", folder / "run.h5", code=code)
    return folder / "run.h5"


@pytest.fixture(scope="module")
def beam(tmp_path_factory: pytest.TempPathFactory) -> Path:
    folder = tmp_path_factory.mktemp("beam")
    (folder / "ring.json").write_text(RING.read_text().replace('"collimator"', json.dumps(ODD_NAME)))
    job = (
        "--gaussian",
        9000,
        "--emittance",
        "2e-4,1e-4",
        "--sigma-z",
        0.3,
        "--turns",
        40,
        "--moments",
        "--moments-at",
        ODD_NAME[0] + "*",
    )
    return track(folder, folder / "ring.json", *job, "--monitor", "errors", "--monitor-particles", 20)


@pytest.fixture(scope="module")
def scan(tmp_path_factory: pytest.TempPathFactory) -> Path:
    job = ("--grid", "40x30", *EMITTANCE, "--delta", "0,5e-3", "--frequency-map", "--turns", 64)
    return track(tmp_path_factory.mktemp("scan"), RING, RESONANT_RING, *job)


def test_optics_follow_the_beta_function(tmp_path: Path) -> None:
    run = tmp_path / "optics.h5"
    shoal("twiss", RING, "-o", run)
    assert {"Optics", "s [m]", "β [m]", "dispersion [m]", "closed orbit [mm]"} <= set(words(run))
    optics = read_group(run, "optics")
    for name, colour in ("betx", BLUE), ("bety", ORANGE):
        x, y = find(first_panel(pixels(run, "--range", "21:44")), colour)
        assert np.corrcoef(y, np.interp(21 + 23 * x, optics["s"], optics[name]))[0, 1] > 0.99
    assert "FROM:TO" in refusal("plot", run, "--range", "44:21", "-o", tmp_path / "x.png")


def test_survival_follows_the_losses(beam: Path) -> None:
    particles = read_group(beam, "particles")
    lost_in = np.sort(particles["at_turn"][particles["state"] <= 0] + 1)
    x, y = find(first_panel(pixels(beam, "--kind", "survival")), BLUE)
    for turn in 2.5, 10.5, 39.5:
        share_to_come = np.mean(lost_in > turn)
        assert y[abs(40 * x - turn) < 0.2].mean() == pytest.approx((0.04 + share_to_come) / 1.08, abs=0.01)


def test_the_tallest_bar_is_at_the_worst_element_and_names_stay_text(beam: Path) -> None:
    losses = read_group(beam, "losses")
    x, y = find(first_panel(pixels(beam, "--kind", "losses", "--range", "-10:90")), BLUE)
    assert 100 * x[y.argmax()] - 10 == pytest.approx(losses["s"][losses["count"].argmax()], abs=0.3)
    found = words(beam, "--kind", "losses", "--title", "\udcff\x01" + ODD_NAME)
    assert found[0] == "??" + ODD_NAME and ODD_NAME in found
    assert f"{losses['count'].sum()} of 9000 particles lost" in found[1]

    def title_width(title: str) -> int:
        return int(np.ptp(np.flatnonzero((pixels(beam, "--title", title)[:60] < 128).any(axis=(0, 2)))))

    assert title_width("x#u<b>#dx") > 4 * title_width("xx")


def test_phase_space_is_densest_in_the_middle_and_tilted_like_the_beam(beam: Path) -> None:
    particles = read_group(beam, "particles")
    x, px = (particles[name][particles["state"] > 0] for name in ("x", "px"))
    panel = first_panel(pixels(beam, "--kind", "phase-space"))
    assert np.corrcoef(x, px)[0, 1] > 0.8 and np.corrcoef(*find(panel, VIOLET))[0, 1] > 0.8
    assert np.mean(find(panel, YELLOW), axis=1) == pytest.approx([0.5, 0.5], abs=0.1)

    found = words(beam, "--kind", "phase-space", "--monitor", "errors")
    recorded = np.isfinite(read_group(beam, "trajectories")["x"]).sum()
    assert f"{recorded} passages recorded at errors" in found[1] and "px [mrad]" in found


def test_emittance_follows_the_moments(beam: Path) -> None:
    moments = read_group(beam, "moments")
    at_start = moments["monitor"] == 0
    x, y = find(first_panel(pixels(beam)), BLUE)
    expected = np.interp(40 * x, moments["turn"][at_start], moments["emittance_x"][at_start])
    assert np.corrcoef(y, expected)[0, 1] > 0.99
    assert words(beam, "--monitor", ODD_NAME)[1].endswith(ODD_NAME)
    assert f"one of start {ODD_NAME}" in refusal("plot", beam, "--monitor", "qf", "-o", beam.parent / "x.png")


def test_the_aperture_is_that_of_the_chosen_line_and_delta(scan: Path) -> None:
    rays = read_group(scan, "aperture")
    for line, delta in (0, 0.0), (0, 5e-3), (1, 5e-3):
        chosen = (rays["line"] == line) & (rays["delta"] == delta)
        panel = first_panel(pixels(scan, "--kind", "aperture", "--line", line, "--delta", delta))
        x, y = 1.02 * 20.25 * np.array(find(panel[: int(0.95 * len(panel))], ORANGE)) * [[1], [0.95]]
        expected = np.interp(
            np.degrees(np.arctan2(y, x)), rays["angle"][chosen], rays["stable_radius"][chosen]
        )
        assert np.median(abs(np.hypot(x, y) - expected)) < 0.15
    found = words(scan, "--kind", "aperture")
    assert (
        f"mean {rays['stable_radius'].mean():.4g} \N{GREEK SMALL LETTER SIGMA}" in found[1]
        and "δ = 0.005" in found
    )


def test_the_frequency_map_leaves_out_the_lost(scan: Path) -> None:
    diffusion = read_group(scan, "tunes")["diffusion"].reshape(2, 2, -1)
    found = words(scan, "--line", RESONANT_RING, "--delta", "0.005")
    assert found[0] == "Frequency map" and "diffusion: log₁₀ of the tune change" in found
    assert f"tunes of {np.isfinite(diffusion[1, 1]).sum()} of 1200" in found[1]
    amplitudes = pixels(scan)[150:600, 950:1400]
    is_coloured = np.ptp(amplitudes, axis=2) > 40
    assert is_coloured[-100:, :100].all() and not is_coloured[:150].any()


def test_runs_with_little_to_show(tmp_path: Path) -> None:
    run = track(tmp_path, RING, "--gaussian", 1, "--sigma", "1e-3,0,0,0,0,0", "--turns", 3)
    assert words(run)[0] == "Phase space" and "no particle was lost" in words(run, "--kind", "losses")
    assert np.mean(find(first_panel(pixels(run)), BLUE), axis=1) == pytest.approx([0.5, 0.5], abs=0.01)
    run.unlink()
    track(tmp_path, RING, "--gaussian", 50, "--sigma", "1e3,0,0,0,0,0", "--turns", 3)
    assert words(run)[0] == "Loss map" and "no particle survived" in words(run, "--kind", "phase-space")[1]


def test_an_unfinished_run_plots_what_it_has(tmp_path: Path) -> None:
    job = (RING, "--grid", "5x3", *EMITTANCE, "--frequency-map", "--moments", "--turns", 64, "--max-time", 0)
    for _ in range(2):
        run = track(tmp_path, *job, code=75)
    assert "the first window is not over yet" in words(run)
    found = words(run, "--kind", "emittance")
    assert re.search(r" \d+ of 64 turns", found[1]) and "nothing to show" not in found


def test_refusals_leave_files_alone_and_ranks_change_nothing(beam: Path, scan: Path, tmp_path: Path) -> None:
    output = tmp_path / "x.png"
    assert "emittance losses phase-space survival" in refusal(
        "plot", beam, "--kind", "aperture", "-o", output
    )
    assert "0 0.005" in refusal("plot", scan, "--delta", 1, "-o", output, ranks=2)
    assert f"1 or {RESONANT_RING}" in refusal("plot", scan, "--line", 2, "-o", output)
    assert "--range does not go" in refusal(
        "plot", scan, "--kind", "aperture", "--range", "0:1", "-o", output
    )
    assert ".png or .svg" in refusal("plot", scan, "-o", tmp_path / "x.pdf")
    assert not list(tmp_path.iterdir())

    output.write_text("mine")
    assert "--force" in refusal("plot", scan, "-o", output) and output.read_text() == "mine"
    assert shoal("plot", scan, "-o", output, "--force", "--json", ranks=2).summary["kind"] == "frequency-map"
    np.testing.assert_array_equal(np.asarray(Image.open(output).convert("RGB")), pixels(scan))
