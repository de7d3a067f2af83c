"""Every example of a command in the manual and in --help runs, on small stand-ins for the files it names."""

import gzip
import json
import os
import re
import shutil
import subprocess
from pathlib import Path

import h5py
import numpy as np
import pytest
import robots
from beams import DEMO_RING, write_line, write_particles
from demo_scene import photograph_demo
from harness import ENVIRONMENT, PROGRAM, ROOT, shoal
from meshes import ball, lumps, mottle, write_obj, write_ply
from PIL import Image

# Each pattern of an example, and what makes it quick.
SMALLER = {
    r"--turns \S+": "--turns 64",
    r"--(gaussian|particles) 1e\d": r"--\1 500",
    r"--grid \S+": "--grid 6x3",
    r"--orbit \d+": "--orbit 8",
    r"render \S+\.obj": r"\g<0> --size 96x72",
    r"reconstruct \S+": r"\g<0> --resolution 16 --quality draft",
    r"mpirun": "mpirun --oversubscribe",
    r" -o ": " --force -o ",
}
WORM = """#X3D V3.0 utf8
Shape { geometry IndexedFaceSet { coordIndex [0 1 2] coord DEF C Coordinate { point [0 0 0 1 0 0 0 1 0] } } }
DEF I CoordinateInterpolator { key [0 1] keyValue [0 0 0 1 0 0 0 1 0 0 0 1 1 0 1 0 1 1] }
ROUTE I.value_changed TO C.set_point
"""


def make_lines(folder: Path) -> None:
    line = json.loads(DEMO_RING.read_text())
    line["elements"] |= {name: {"__class__": "Marker"} for name in ("ip1", "bpm1")}
    line["element_names"] += ["ip1", "bpm1"]
    for name in "line.json", "seed1.json", "seeds/1.json", "seeds/2.json":
        write_line(folder / name, line)
    (folder / "line.json.gz").write_bytes(gzip.compress(json.dumps(line).encode()))
    beam = write_particles(folder / "beam.csv", np.random.default_rng(0).normal(0, 1e-3, (200, 6)))
    shoal("track", DEMO_RING, "--particles", beam, "--turns", 5, "-o", folder / "run.h5")


def make_logs(folder: Path) -> None:
    floor = robots.office()
    robots.write_lines(folder / "run.clf", robots.laser_lines(floor, robots.tour(4)))
    robots.Floor(floor.walls, origin=(-3, -3, 0)).save(folder / "floor.yaml")
    drive = robots.drive(20)
    drive.save(folder)
    (folder / "log.csv").rename(folder / "drive.csv")
    for name, rows in {
        "Barcodes": np.array([[i + 6, i] for i in range(len(robots.BEACONS))]),
        "Landmark_Groundtruth": np.array([[i + 6, *at, 0, 0] for i, at in enumerate(robots.BEACONS)]),
        "Robot3_Odometry": drive.odometry,
        "Robot3_Measurement": drive.sightings,
        "Robot3_Groundtruth": np.column_stack([drive.odometry[:, 0], drive.truth]),
    }.items():
        np.savetxt(folder / f"mrclam7/{name}.dat", rows)


def make_pictures_and_meshes(folder: Path) -> None:
    for name in "photo.jpg", "mosaic.tif", "photos/a.png":
        Image.fromarray(mottle(90, 70, 0)).save(folder / name)
    (folder / "edges.csv").write_text("1,0,-1\n")
    (folder / "worm.x3dv").write_text(WORM)
    directions, triangles, uvs = ball(4)
    for name in "statue", "truth":
        write_obj(folder / f"{name}.obj", lumps(directions, 0), triangles, uvs)
        Image.fromarray(mottle(64, 64, 1)).save(folder / f"{name}.png")
    write_ply(folder / "result.ply", directions, triangles)
    photograph_demo(folder / "colmap-project", 9, 48)
    shoal("reconstruct", folder / "colmap-project", "--resolution", 16, "--no-fit", "-o", folder / "scene.h5")


def make_arrays(folder: Path) -> None:
    table = np.random.default_rng(0).random((64, 64))
    for name in "a", "b", "spectra", "modes":
        np.save(folder / name, table)
    for name in "w", "counts", "energies":
        np.save(folder / name, table[0])
    (folder / "stiffness.mtx").write_text("%%MatrixMarket matrix coordinate real general\n64 64 1\n1 2 3\n")
    with h5py.File(folder / "run.h5", "a") as run:
        run["signal"] = table


@pytest.fixture(scope="module")
def stand_ins(tmp_path_factory: pytest.TempPathFactory) -> Path:
    folder = tmp_path_factory.mktemp("stand-ins")
    for name in "seeds", "photos", "mrclam7":
        (folder / name).mkdir()
    (folder / "jobs").symlink_to(ROOT / "jobs")
    for make in make_lines, make_logs, make_pictures_and_meshes, make_arrays:
        make(folder)
    return folder


def examples_in(text: str) -> list[str]:
    return re.findall(r"^ *((?:mpirun -n \d+ )?shoal [a-z]+\b.*)", text.replace("\\\n", ""), re.M)


def run_examples(examples: list[str], stand_ins: Path, folder: Path) -> None:
    shutil.copytree(stand_ins, folder, symlinks=True)
    environment = ENVIRONMENT | {"PATH": f"{Path(PROGRAM).parent}:{os.environ['PATH']}"}
    for example in examples:
        for pattern, replacement in SMALLER.items():
            example = re.sub(pattern, replacement, example)
        done = subprocess.run(
            example, shell=True, cwd=folder, env=environment, capture_output=True, text=True
        )
        assert done.returncode == 0, (example, done.stderr)


PAGES = {
    page.name: examples
    for page in (ROOT / "README.md", *sorted(ROOT.glob("docs/*.md")))
    if (examples := examples_in("".join(page.read_text().split("```")[1::2])))
}


@pytest.mark.parametrize("page", PAGES)
def test_a_page(page: str, stand_ins: Path, tmp_path: Path) -> None:
    run_examples(PAGES[page], stand_ins, tmp_path / "work")


def test_each_command_has_an_example_in_its_help(stand_ins: Path, tmp_path: Path) -> None:
    for line in shoal("--help").stdout.split("Commands:\n")[1].split("\n\n")[0].splitlines():
        name = line.split()[0]
        [example] = examples_in(shoal(name, "--help").stdout.split("Example:")[1])
        run_examples([example], stand_ins, tmp_path / name)
