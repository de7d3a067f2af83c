"""What the tracking tests share."""

import csv
import json
from pathlib import Path
from typing import Any

import numpy as np
from harness import ROOT, Columns, read_group, shoal
from numpy.typing import ArrayLike

COORDINATES = ["x", "px", "y", "py", "zeta", "delta"]
LOSS_COLUMNS = ["state", "at_turn", "at_element"]
DEMO_RING = ROOT / "jobs/demo-ring.json"
# The demo ring loses a part of this beam, early and late.
WIDE_BEAM = ["--sigma", "8e-3,5e-4,3e-3,5e-4,0.5,1e-3"]
RINGS = ["psb_thin", "sps_thin", "hllhc15_thin", "sps_apertures", "sps_thick", "sls_thick", "elena_thick"]
RINGS += ["psb_sliced", "pimms_fringe", "sps_spacecharge", "hllhc14_beambeam"]


def line_option(ring: str) -> list[str]:
    return ["--line", "psb1"] if ring == "psb_sliced" else []


def demo_ring(path: Path, **changes: dict[str, Any]) -> Path:
    """With some fields of some of its elements replaced."""
    line = json.loads(DEMO_RING.read_text())
    for name, fields in changes.items():
        line["elements"][name] |= fields
    return write_line(path, line)


def read_csv(path: Path) -> Columns:
    with path.open(newline="") as stream:
        header, *rows = csv.reader(stream)
    return {
        name: np.array(cells, str if name in ("name", "file") else float)
        for name, cells in zip(header, zip(*rows, strict=True), strict=True)
    }


def export(run: Path, table: str) -> Columns:
    shoal("export", run, "--table", table, "-o", run.with_suffix(".csv"), "--force")
    return read_csv(run.with_suffix(".csv"))


def write_line(path: Path, line: dict[str, Any]) -> Path:
    path.write_text(json.dumps(line))
    return path


def write_particles(path: Path, rows: ArrayLike) -> Path:
    np.savetxt(path, np.atleast_2d(rows), "%.17g", ",", header=",".join(COORDINATES), comments="")
    return path


def track(line: Path, output: Path, turns: int, *options: object, ranks: int = 1) -> Columns:
    shoal("track", line, "--turns", turns, "-o", output, *options, ranks=ranks)
    return read_group(output, "particles")
