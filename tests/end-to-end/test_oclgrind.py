"""Kernels on tiny inputs under Oclgrind, which finds overruns and races that PoCL hides."""

import re
import subprocess
from collections.abc import Iterator
from pathlib import Path
from tempfile import TemporaryDirectory

import numpy as np
from beams import DEMO_RING, write_line, write_particles
from harness import ENVIRONMENT, PROGRAM, ROOT, command, shoal
from meshes import mottle
from PIL import Image
from random_lattices import FAMILIES, lattice, particles
from robots import laser_lines, office, tour, write_lines
from tiers import full_only
from workloads import make_animate, make_reconstruct

Commands = Iterator[list[object]]

# For the kernels that no GPU runs.
SHIM = Path(PROGRAM).with_name("libfaults.so")
AS_CPU = ["sh", "-c", 'SHOAL_FAULT_AS_CPU=1 LD_PRELOAD="$0:$LD_PRELOAD" exec "$@"', SHIM]


def is_meant(report: str) -> bool:
    """Work-groups that pass values on without waiting do it through volatile and atomic words alone."""
    accesses = re.findall(r"entity:.*\n(.*)", report)
    return "data race at global" in report and all(re.search("volatile|atom", access) for access in accesses)


def simulate(words: list[object]) -> set[str]:
    """The kernels that two ranks ran. Oclgrind's exit code says nothing of what it found."""
    checker = [
        "oclgrind",
        "--data-races",
        "--local-mem-size",
        48 << 10,
        "--inst-counts",
        "--max-errors",
        10**6,
    ]
    # It can run neither what inlining leaves nor that built-in.
    checker += ["--build-options", "-Dalways_inline=unused -fno-inline -D__builtin_reduce_min=any"]
    # A cached program may have been built without those options.
    uncached = ENVIRONMENT | {"POCL_KERNEL_CACHE": "0"}
    with TemporaryDirectory() as logs:
        # Two ranks' reports would be mixed in one stream.
        apart = ["sh", "-c", 'exec "$@" 2>"$0/$$"', logs]
        line = [*command(ranks=2)[:-1], *map(str, apart + checker + words)]
        done = subprocess.run(line, env=uncached, capture_output=True, text=True)
        log = "\n".join(path.read_text() for path in Path(logs).iterdir())
    assert done.returncode == 0, (words, log)
    faults = [report for report in re.split(r"\n(?=\S)", log) if "\n\t" in report and not is_meant(report)]
    by_place = {tuple(re.findall(r"At line.*", fault)): fault for fault in faults}
    assert not faults, "\n".join([str(words), *by_place.values()])
    return set(re.findall(r"Instructions executed for kernel '(\w+)'", done.stdout))


def track(folder: Path) -> Commands:
    start = [PROGRAM, "track", "-o", folder / "run.h5", "--force"]
    size = ["--emittance", "1e-4", "--turns", 4]
    yield [*start, DEMO_RING, *size, "--gaussian", 40, "--sigma-z", 0.1, "--moments", "--monitor", "start"]
    yield [*start, DEMO_RING, *size, "--grid", "3x2", "--frequency-map", "--turns", 32]
    # One rank loses all of its particles, and so hosts some of the other's.
    uneven = np.zeros((80, 6))
    uneven[40:, 0] = 0.5
    yield [*start, DEMO_RING, "--particles", write_particles(folder / "beam.csv", uneven), "--turns", 4]
    for family in FAMILIES:
        beam = write_particles(folder / "beam.csv", particles(0, 4))
        yield [
            *start,
            write_line(folder / "line.json", lattice(family, 0)),
            "--particles",
            beam,
            "--turns",
            1,
        ]


def scene(folder: Path) -> Commands:
    job, made = make_reconstruct(folder, 1), folder / "scene.h5"
    for picture in sorted(folder.rglob("images/*"))[3:]:
        picture.unlink()
    shoal(*job.words, "--resolution", 8, "--holdout", 3, "-o", made)
    yield [Path(PROGRAM).with_name("brief-reconstruction"), job.inputs[0]]
    yield [
        PROGRAM,
        "render",
        made,
        "--views",
        job.inputs[0],
        "--depth",
        "--change",
        "-o",
        folder / "pictures",
    ]
    yield [PROGRAM, "export", made, "-o", folder / "mesh.ply"]


def localize(folder: Path) -> Commands:
    floor, start = office(), [PROGRAM, "localize", "--particles", 300, "-o", folder / "run.h5", "--force"]
    log = write_lines(folder / "log.clf", laser_lines(floor, tour(6, step=0.3), jump_at=4))
    yield [
        *start,
        log,
        "--map",
        floor.save(folder / "map.yaml"),
        "--beams",
        6,
        "--kld",
        "--min-particles",
        50,
    ]
    log = write_lines(
        folder / "log.csv",
        ["time,v,w,beacon,range,bearing", *(f"{i},1,0.1,a,{i * i},0.5" for i in range(1, 6))],
    )
    yield [*start, log, "--beacons", write_lines(folder / "beacons.csv", ["beacon,x,y", "a,1,2"])]


def images(folder: Path) -> Commands:
    Image.fromarray(mottle(70, 41, 0)).save(folder / "picture.png")
    np.save(folder / "filter.npy", np.random.default_rng(0).random((3, 4)))
    start = [PROGRAM, "image", folder / "picture.png", "--tile", 16, "-o", folder / "out.h5", "--force"]
    yield [*start, "gaussian=1", "downsample=2", "grey", "equalize", "histogram=7", "mean", "fast=10"]
    yield [*start, f"convolve={folder}/filter.npy", "--type", "uint16"]
    Image.fromarray(mottle(20, 9, 0)).convert("L").save(folder / "picture.png")
    np.save(folder / "filter.npy", np.random.default_rng(0).random((9, 70)))
    yield [*AS_CPU, *start, f"convolve={folder}/filter.npy"]


def arrays(folder: Path) -> Commands:
    table, line, sparse = folder / "table.npy", folder / "line.npy", folder / "sparse.mtx"
    np.save(table, np.random.default_rng(0).random((37, 70), np.float32))
    np.save(line, np.random.default_rng(0).random(9001) * 40)
    write_lines(sparse, ["%%MatrixMarket matrix coordinate real general", "3 37 2", "1 37 0.5", "3 1 2"])
    start = [PROGRAM, "array", "-o", folder / "out.npy", "--force"]
    for axis in 0, 1:
        for words in ["mean", table], ["scan", table], ["histogram", table], ["interp", table, line]:
            yield [*start, *words, "--axis", axis]
    yield from ([*start, operation, line] for operation in ("scan", "mean", "histogram"))
    yield [*start, "spmm", sparse, table]
    yield [*start, "swap-blocks", table, table, "--block", 5, "--size", 35, "--output-b", folder / "b.npy"]
    yield [*start, "random", "--shape", "33,3", "--gaussian"]


def mesh(folder: Path) -> Commands:
    model, views, points = make_animate(folder, 1).inputs[0], folder / "views", folder / "points.npy"
    np.save(points, np.random.default_rng(0).normal(size=(40, 3)))
    yield [PROGRAM, "render", model, "--orbit", 2, "--frames", 2, "--size", "17x9", "--ground", "-o", views]
    model.write_text(model.read_text().replace("<IndexedFaceSet", '<IndexedFaceSet creaseAngle="3"'))
    yield [
        PROGRAM,
        "render",
        model,
        "--orbit",
        1,
        "--fraction",
        0.5,
        "--size",
        "9x9",
        "-o",
        folder / "smooth",
    ]
    yield [PROGRAM, "distance", points, model, "--radius", 0.3, "-o", folder / "contacts.csv"]
    yield [PROGRAM, "distance", model, model, "--views", views / "frame-0000", "--samples", 100]


def test_a_few_kernels(tmp_path: Path) -> None:
    assert "convolve" in simulate(next(images(tmp_path)))


@full_only
def test_every_kernel(tmp_path: Path) -> None:
    ran: set[str] = set()
    for commands in arrays, images, mesh, localize, track, scene:
        (folder := tmp_path / commands.__name__).mkdir()
        ran.update(*map(simulate, commands(folder)))
    sources = (path.read_text() for path in (ROOT / "kernels").rglob("*.cl"))
    kernels = {name for source in sources for name in re.findall(r"^kernel .*?void\s+(\w+)\(", source, re.M)}
    assert not kernels - ran
    print(len(kernels), "kernels")
