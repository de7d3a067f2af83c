"""Every kind of element, against stored results from Xtrack 0.111.6."""

import json
from pathlib import Path

import pytest
from oracle import STORED, STORED_SEEDS, assert_agrees
from random_lattices import FAMILIES


@pytest.mark.parametrize("seed", STORED_SEEDS)
@pytest.mark.parametrize("family", FAMILIES)
def test_agrees_with_xtrack(family: str, seed: int, tmp_path: Path) -> None:
    assert_agrees(json.loads((STORED / f"{family}.json").read_text())[seed], tmp_path)


def test_every_kind_of_aperture_loses_a_particle() -> None:
    losers = set()
    for case in json.loads((STORED / "apertures.json").read_text()):
        line = case["line"]
        for index in case["expected"]["at_element"]:
            losers.add(line["elements"][line["element_names"][index]]["__class__"])
    shapes = {"Rect", "Ellipse", "RectEllipse", "Racetrack", "Polygon"}
    assert losers >= {f"Limit{shape}" for shape in shapes} | {"LongitudinalLimitRect"}
