"""What the tracking tests share."""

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


def write_line(path: Path, line: dict[str, Any]) -> Path:
    path.write_text(json.dumps(line))
    return path


def write_particles(path: Path, rows: ArrayLike) -> Path:
    np.savetxt(path, np.atleast_2d(rows), "%.17g", ",", header=",".join(COORDINATES), comments="")
    return path


def track(line: Path, output: Path, turns: int, *options: object, ranks: int = 1) -> Columns:
    shoal("track", line, "--turns", turns, "-o", output, *options, ranks=ranks)
    return read_group(output, "particles")
