"""Every kind of element, against stored results from Xtrack 0.111.6."""

import json
from pathlib import Path

import numpy as np
import pytest
from beams import track, write_line, write_particles
from harness import assert_same_bits
from oracle import STORED, STORED_SEEDS, assert_agrees
from random_lattices import CURVED_MODELS, EDGE_MODELS, FAMILIES, PROTON, element


@pytest.mark.parametrize("seed", STORED_SEEDS)
@pytest.mark.parametrize("family", FAMILIES)
def test_agrees_with_xtrack(family: str, seed: int, tmp_path: Path) -> None:
    assert_agrees(json.loads((STORED / f"{family}.json").read_text())[seed], tmp_path)


@pytest.mark.parametrize("family", ["rectangular", "bunches"])
def test_a_particle_does_not_depend_on_its_neighbours(family: str, tmp_path: Path) -> None:
    """Ranks change who shares a vector, which some drivers' functions are sensitive to."""
    case = json.loads((STORED / f"{family}.json").read_text())[0]
    line = write_line(tmp_path / "line.json", case["line"])
    options = ["--particles", write_particles(tmp_path / "beam.csv", case["particles"]), "--count", 333]
    end = track(line, tmp_path / "run.h5", 20, *options, ranks=3)
    first_copies = np.arange(333) % len(case["particles"])
    assert_same_bits(end, {name: column[first_copies] for name, column in end.items()})


@pytest.mark.parametrize(("order", "kicks"), [(4, 3), (6, 7), (8, 15)])
def test_an_integrator_has_its_order(order: int, kicks: int, tmp_path: Path) -> None:
    """Newer Xtracks write these names. The exact answer is a cosine."""
    beam, misses = write_particles(tmp_path / "beam.csv", [1e-3, 0, 0, 0, 0, 0]), []
    for rounds in (4, 8):
        scheme = {"integrator": f"yoshida-{order}", "num_multipole_kicks": rounds * kicks}
        magnet = element("Quadrupole", length=1, k1=1, model="drift-kick-drift-expanded", **scheme)
        line = {"elements": {"magnet": magnet}, "element_names": ["magnet"], "particle_ref": PROTON}
        end = track(
            write_line(tmp_path / "line.json", line), tmp_path / f"{rounds}.h5", 1, "--particles", beam
        )
        misses.append(end["x"][0] - 1e-3 * np.cos(1))
    assert np.log2(misses[0] / misses[1]) == pytest.approx(order, abs=0.5)


def test_the_stored_lattices_cover_every_model() -> None:
    lines = [case["line"] for path in STORED.glob("*.json") for case in json.loads(path.read_text())]
    bends = [
        each for line in lines for each in line["elements"].values() if each["__class__"] in ("Bend", "RBend")
    ]
    assert {each["model"] for each in bends} == set(CURVED_MODELS)
    assert {each["integrator"] for each in bends} == {"adaptive", "teapot", "yoshida4", "uniform"}
    for side in ("entry", "exit"):
        assert {each[f"edge_{side}_model"] for each in bends if each[f"edge_{side}_active"]} == set(
            EDGE_MODELS
        )


def test_every_kind_of_aperture_loses_a_particle() -> None:
    losers = set()
    for case in json.loads((STORED / "apertures.json").read_text()):
        line = case["line"]
        for index in case["expected"]["at_element"]:
            losers.add(line["elements"][line["element_names"][index]]["__class__"])
    shapes = {"Rect", "Ellipse", "RectEllipse", "Racetrack", "Polygon"}
    assert losers >= {f"Limit{shape}" for shape in shapes} | {"LongitudinalLimitRect"}
