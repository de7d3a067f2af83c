"""Every layout and spelling of a line gives the same result; what is not understood is refused."""

import gzip
import json
import math
from pathlib import Path
from typing import Any

import numpy as np
import pytest
from beams import COORDINATES, track, write_line, write_particles
from harness import Columns, refusal
from random_lattices import PROTON, element

NAMES = ["drift", "magnet", "drift", "edge", "cavity"]
ELEMENTS = {
    "drift": element("Drift", length=2),
    "magnet": element("Multipole", knl=[0, 0.1], shift_x=1e-3, rot_s_rad=0.3),
    "edge": element("DipoleEdge", k=0.1, e1=0.2),
    "cavity": element("Cavity", voltage=1e6, frequency=1e8, phase=math.pi / 2),
}
OLDER_ELEMENTS = ELEMENTS | {
    "magnet": element(
        "Multipole", knl=[0, 0.1], order=5, _shift_x=1e-3, _sin_rot_s=math.sin(0.3), _cos_rot_s=math.cos(0.3)
    ),
    "edge": element("DipoleEdge", h=0.1, _e1=0.2, r21=99, _model=0),
    "cavity": element("Cavity", voltage=1e6, frequency=1e8, lag=90),
}
BARE = {"elements": ELEMENTS, "element_names": NAMES}
LINE = BARE | {"particle_ref": PROTON}
ENVIRONMENT = {
    "elements": ELEMENTS,
    "particles": {"proton": PROTON},
    "lines": {
        "cell": {"element_names": ["drift"]},
        "ring": {"element_names": NAMES, "particle_ref": "proton"},
    },
}


def with_elements(**elements: dict[str, Any]) -> dict[str, Any]:
    return LINE | {"elements": ELEMENTS | elements}


def run(line: Path, *options: object) -> Columns:
    beam = write_particles(line.with_name("beam.csv"), [1e-3, 1e-4, 2e-3, -1e-4, 0.1, 1e-3])
    return track(line, line.with_name("run.h5"), 2, "--particles", beam, "--force", *options)


def assert_as_plain(found: Columns, folder: Path) -> None:
    plain = run(write_line(folder / "plain.json", LINE))
    for name in COORDINATES:
        np.testing.assert_allclose(found[name], plain[name], rtol=1e-13)


@pytest.mark.parametrize(
    ("line", "options"),
    [
        ({"line": BARE, "particle": {name: [value] for name, value in PROTON.items()} | {"x": [1]}}, []),
        (LINE | {"elements": [OLDER_ELEMENTS[name] for name in NAMES]}, []),
        (with_elements(unused=element("Wiggler", k=math.nan)) | {"_var_manager": [["a", "b"]]}, []),
        (with_elements(magnet=element("Replica", parent_name="other"), other=ELEMENTS["magnet"]), []),
        (with_elements(magnet=ELEMENTS["magnet"] | {"delta_taper": 1e-3}), []),
        (BARE, ["--p0c", PROTON["p0c"]]),
        (ENVIRONMENT, ["--line", "ring"]),
    ],
)
def test_layouts_agree(line: dict[str, Any], options: list[object], tmp_path: Path) -> None:
    assert_as_plain(run(write_line(tmp_path / "line.json", line), *options), tmp_path)


def test_gzip_with_a_byte_order_mark_and_crlf(tmp_path: Path) -> None:
    text = "\ufeff" + json.dumps(LINE, indent=1).replace("\n", "\r\n")
    (tmp_path / "line.json.gz").write_bytes(gzip.compress(text.encode()))
    assert_as_plain(run(tmp_path / "line.json.gz"), tmp_path)


@pytest.mark.parametrize(
    ("content", "cause"),
    [
        (b"", "empty"),
        (json.dumps(LINE).encode()[:-20], "stops short"),
        (gzip.compress(json.dumps(LINE).encode())[:-20], "truncated"),
        (b'{\n"a": 1\n"b": 2}', "line 3"),
        (b"[" * 100000, "nesting"),
        ([1, 2], "not an Xsuite line"),
        (BARE, "--p0c"),
        (ENVIRONMENT, "--line: cell ring"),
        (LINE | {"element_names": ["ghost"]}, "'ghost'"),
        (with_elements(edge=element("Wiggler")), "element 3, 'edge': Wiggler"),
        (with_elements(magnet=element("Multipole", knl=[math.nan])), "knl[0]"),
        (with_elements(magnet=element("Multipole", hyl=0.1)), "hyl"),
        (with_elements(magnet=element("Multipole", radiation_flag=1)), "radiation_flag"),
        (with_elements(magnet=element("Replica", parent_name="magnet")), "circle"),
        (with_elements(cavity=element("Cavity", absolute_time=1)), "absolute_time"),
        (with_elements(edge=element("SpaceCharge3D")), "SpaceCharge3D"),
        (with_elements(edge=element("SpaceChargeBiGaussian", length=1)), "no fieldmap"),
        (
            with_elements(edge=element("BeamBeamBiGaussian3D", _cos_phi=1, flag_beamstrahlung=2)),
            "flag_beamstrahlung",
        ),
        (with_elements(edge=element("Bend", length=1, model="guess")), "rot-kick-rot"),
        (with_elements(edge=element("Quadrupole", length=1, k1=1e300)), "past the limit"),
        (with_elements(edge=element("ThinSliceBendEntry", parent_name="cavity")), "no such slices"),
        (LINE | {"_extra_config": {"_radiation_model": "mean"}}, "_radiation_model"),
        (LINE | {"_extra_config": {"enable_time_dependent_vars": True}}, "enable_time_dependent_vars"),
        (LINE | {"config": {"FREEZE_VAR_zeta": True}}, "FREEZE_VAR_zeta"),
    ],
    ids=lambda value: value if isinstance(value, str) else "",
)
def test_bad_lines_are_refused(content: object, cause: str, tmp_path: Path) -> None:
    line = tmp_path / "line.json"
    line.write_bytes(content if isinstance(content, bytes) else json.dumps(content).encode())
    message = refusal(
        "track", line, "--uniform", 1, "--range", "x=0:0", "--turns", 1, "-o", tmp_path / "o.h5"
    )
    assert cause in message.removeprefix(f"shoal: {line}: ")
    assert list(tmp_path.iterdir()) == [line]
