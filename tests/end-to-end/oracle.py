"""Xtrack as the oracle for the random lattices. It needs xsuite==0.59.7, which the tests do not.

oracle.py store               writes the results that test_lattices.py compares with
oracle.py compare FIRST LAST  compares shoal with Xtrack on those seeds, of the families that follow or all
"""

import json
import os
import sys
import tempfile
from pathlib import Path
from typing import Any

import numpy as np
import random_lattices
from beams import COORDINATES, LOSS_COLUMNS, track, write_line, write_particles
from harness import FIXTURES

TURNS, PARTICLES = 3, 40
STORED_SEEDS = range(4)
STORED = FIXTURES / "lattices"

Case = dict[str, Any]


def track_with_xtrack(line: dict[str, Any], rows: Any) -> dict[str, Any]:
    os.environ["XSUITE_ALLOW_KERNEL_COMPILATION"] = "1"
    import xfields
    import xtrack

    loaded = xtrack.Line.from_dict(
        json.loads(json.dumps(line)), classes=xfields.element_classes, verbose=False
    )
    beam = xtrack.Particles(**line["particle_ref"], **dict(zip(COORDINATES, np.transpose(rows), strict=True)))
    loaded.track(beam, num_turns=TURNS)
    order = np.argsort(beam.particle_id)
    return {name: getattr(beam, name)[order].tolist() for name in COORDINATES + LOSS_COLUMNS}


def make_case(family: str, seed: int) -> Case:
    line, rows = random_lattices.lattice(family, seed), random_lattices.particles(seed, PARTICLES)
    return {"line": line, "particles": rows, "expected": track_with_xtrack(line, rows)}


def assert_agrees(case: Case, folder: Path) -> None:
    line = write_line(folder / "line.json", case["line"])
    beam = write_particles(folder / "beam.csv", case["particles"])
    found = track(line, folder / "run.h5", TURNS, "--particles", beam, "--force")
    for name in LOSS_COLUMNS:
        np.testing.assert_array_equal(found[name], case["expected"][name], name)
    for name in COORDINATES:
        # Xtrack rounds delta at each cavity, which a slow beam turns into zeta.
        floor = 2e-11 if name == "zeta" else 1e-12
        np.testing.assert_allclose(found[name], case["expected"][name], 1e-10, floor, err_msg=name)


def store() -> None:
    for family in random_lattices.FAMILIES:
        cases = ",\n".join(
            json.dumps(make_case(family, seed), separators=(",", ":")) for seed in STORED_SEEDS
        )
        (STORED / f"{family}.json").write_text(f"[{cases}]\n")


def compare(seeds: range, families: list[str]) -> None:
    with tempfile.TemporaryDirectory() as folder:
        for family in families or random_lattices.FAMILIES:
            for seed in seeds:
                print(family, seed, flush=True)
                assert_agrees(make_case(family, seed), Path(folder))


if __name__ == "__main__":
    match sys.argv[1:]:
        case ["store"]:
            store()
        case ["compare", first, last, *chosen]:
            compare(range(int(first), int(last) + 1), chosen)
        case _:
            sys.exit(__doc__)
