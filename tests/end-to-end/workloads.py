"""A small generated job for each distributed or long command, for tests that must hold for all of them."""

import shutil
import tempfile
from collections.abc import Callable
from dataclasses import dataclass
from pathlib import Path
from typing import Any

import h5py
import numpy as np
import pytest
import scipy.io
import scipy.sparse
from beams import DEMO_RING, write_particles
from datasets import words
from demo_scene import photograph_demo
from harness import Columns, assert_same_bits, shoal
from meshes import ball, columns, lumps, mottle, read_ply, write_ply
from PIL import Image
from robots import laser_lines, office, tour, write_lines
from tiers import full_only


@dataclass(frozen=True)
class Job:
    words: list[object]  # all but -o
    inputs: list[Path]  # the files and folders that the words name


def read_datasets(path: Path) -> Columns:
    found: Columns = {}

    def keep(name: str, item: Any) -> None:
        if isinstance(item, h5py.Dataset):
            found[name] = np.asarray(item[...])

    with h5py.File(path) as file:
        file.visititems(keep)
    return found


def read_bytes(path: Path) -> Columns:
    return {"bytes": np.fromfile(path, np.uint8)}


def read_picture(path: Path) -> Columns:
    return {"pixels": np.asarray(Image.open(path))}


def read_pictures(folder: Path) -> Columns:
    """Other files count as their bytes."""
    return {
        str(path.relative_to(folder)): values
        for path in sorted(folder.rglob("*.*"))
        for values in (read_picture if path.suffix in (".png", ".tif") else read_bytes)(path).values()
    }


@dataclass(frozen=True)
class Workload:
    name: str
    # Writes the inputs into an existing folder. The work grows with the size; at 1 it takes a few seconds.
    make: Callable[[Path, int], Job]
    suffix: str  # of the output; none for a folder
    read: Callable[[Path], Columns]
    resumes: bool
    # Compares two outputs of different rank counts, where the bits may differ.
    assert_close: Callable[[Path, Path], None] | None = None

    @property
    def has_same_bits_on_any_ranks(self) -> bool:
        return self.assert_close is None

    def run(self, job: Job, stem: Path, ranks: int = 1) -> Path:
        output = stem.with_suffix(self.suffix)
        shoal(*job.words, "-o", output, ranks=ranks)
        return output

    def assert_same(self, found: Path, expected: Path, same_ranks: bool = False) -> None:
        """`same_ranks`: every step of both was taken on one number of ranks."""
        if self.assert_close and not same_ranks:
            self.assert_close(found, expected)
        else:
            assert_same_bits(self.read(found), self.read(expected))


def make_track(folder: Path, size: int) -> Job:
    line = Path(shutil.copy(DEMO_RING, folder))
    rows = np.random.default_rng(0).normal(size=(2000, 6)) * [8e-3, 5e-4, 3e-3, 5e-4, 0.5, 1e-3]
    beam = write_particles(folder / "beam.csv", rows)
    turns = 4000 * size
    return Job(
        ["track", line, "--particles", beam, "--turns", turns, "--moments", "--stride", 50], [line, beam]
    )


def make_reconstruct(folder: Path, size: int) -> Job:
    photographs = folder / "photographs"
    photograph_demo(photographs, 18, 96)
    settings = ["--resolution", round(24 * size**0.5), "--box", "-1.1,-1.1,-0.1,1.1,1.1,0.9"]
    return Job(["reconstruct", photographs, *settings, "--quality", "draft", "--holdout", 8], [photographs])


def draw_scene(scene: Path) -> Columns:
    with tempfile.TemporaryDirectory() as folder:
        shoal("render", scene, "--orbit", 4, "-o", Path(folder) / "pictures")
        return read_pictures(Path(folder) / "pictures")


def assert_scenes_close(found: Path, expected: Path) -> None:
    """These scenes score 27 dB, to which an independent error of 43 dB adds the permitted 0.1 dB."""
    pictures, originals = (np.array(list(draw_scene(scene).values()), float) for scene in (found, expected))
    assert np.mean((pictures - originals) ** 2) < 255**2 / 10**4.3


def make_render(folder: Path, size: int) -> Job:
    scene = folder / "scene.h5"
    shoal(*make_reconstruct(folder, 1).words, "--no-fit", "-o", scene)
    return Job(["render", scene, "--orbit", 3 * size, "--depth"], [scene])


def assert_pictures_close(found: Path, expected: Path) -> None:
    pictures, originals = read_pictures(found), read_pictures(expected)
    assert pictures.keys() == originals.keys()
    for name, original in originals.items():
        tolerance = 1 if name.endswith(".png") else 1e-3
        assert np.isclose(pictures[name], original, 0, tolerance, equal_nan=True).mean() > 0.9995, name


def make_rock(folder: Path) -> Path:
    directions, triangles, _ = ball(20)
    return write_ply(folder / "rock.ply", lumps(directions, 0), triangles)


def make_render_mesh(folder: Path, size: int) -> Job:
    rock = make_rock(folder)
    return Job(["render", rock, "--orbit", 5 * size, "--size", "320x240", "--depth"], [rock])


def make_distance(folder: Path, size: int) -> Job:
    rock, points = make_rock(folder), folder / "points.npy"
    np.save(points, np.random.default_rng(0).normal(size=(20000 * size, 3)))
    return Job(["distance", points, rock], [points, rock])


def make_animate(folder: Path, size: int) -> Job:
    directions, triangles, _ = ball(20)
    keys = words(*(lumps(directions, seed) for seed in range(3)))
    faces = words(np.column_stack([triangles, np.full(len(triangles), -1)]))
    model = folder / "rock.x3d"
    model.write_text(f"""<X3D><Scene>
        <Shape><IndexedFaceSet coordIndex="{faces}">
            <Coordinate DEF="Points" point="{words(directions)}"/>
        </IndexedFaceSet></Shape>
        <CoordinateInterpolator DEF="Keys" key="0 0.3 1" keyValue="{keys}"/>
        <ROUTE fromNode="Keys" fromField="value_changed" toNode="Points" toField="set_point"/>
    </Scene></X3D>""")
    return Job(["animate", model, "--frames", 50 * size], [model])


def read_triangles(path: Path) -> Columns:
    """Sorted, since their order follows the ranks."""
    vertices, triangles = read_ply(path)
    return {"corners": np.unique(columns(vertices)[triangles].reshape(-1, 9), axis=0)}


def make_export(folder: Path, size: int) -> Job:
    scene = folder / "scene.h5"
    shoal(*make_reconstruct(folder, size).words, "--no-fit", "-o", scene)
    return Job(["export", scene], [scene])


def make_localize(folder: Path, size: int) -> Job:
    floor = office()
    log, plan = (
        write_lines(folder / "log.clf", laser_lines(floor, tour(100))),
        floor.save(folder / "map.yaml"),
    )
    return Job(["localize", log, "--map", plan, "--particles", 100000 * size], [log, plan])


def make_image(folder: Path, size: int) -> Job:
    """Its two passes take many small tiles, so that there is time to stop it between them."""
    picture = folder / "picture.tif"
    Image.fromarray(np.tile(mottle(2000, 1000, 0), (4 * size, 1, 1))).save(picture)
    return Job(["image", picture, "gaussian=12", "equalize", "--tile", 8], [picture])


def array_maker(operation: str, *shapes: tuple[int, ...], options: str = "") -> Callable[[Path, int], Job]:
    """The size multiplies the first axis of the first input."""

    def make(folder: Path, size: int) -> Job:
        random, inputs = np.random.default_rng(0), [folder / f"{i}.npy" for i in range(len(shapes))]
        for path, (rows, *rest) in zip(inputs, shapes, strict=True):
            np.save(path, 100 * random.random((rows * (size if path == inputs[0] else 1), *rest)))
        return Job(["array", operation, *inputs, *options.split()], inputs)

    return make


def make_spmm(folder: Path, size: int) -> Job:
    sparse, dense = folder / "a.mtx", folder / "b.npy"
    scipy.io.mmwrite(sparse, scipy.sparse.random(2000 * size, 500, 0.02, random_state=0))
    np.save(dense, np.random.default_rng(0).random((500, 64)))
    return Job(["array", "spmm", sparse, dense], [sparse, dense])


def make_random(folder: Path, size: int) -> Job:
    return Job(["array", "random", "--shape", f"{300001 * size},3", "--gaussian"], [])


ARRAYS = {
    "mean": array_maker("mean", (3001, 300), options="--axis 0"),
    "scan": array_maker("scan", (1000003,)),
    "histogram": array_maker("histogram", (1000003,)),
    "interp": array_maker("interp", (301, 1000), (777,)),
    "swap-blocks": array_maker("swap-blocks", (600, 600), (600, 600), options="--block 50"),
    "spmm": make_spmm,
    "random": make_random,
}
WORKLOADS = {
    workload.name: workload
    for workload in [
        Workload("track", make_track, ".h5", read_datasets, True),
        Workload("reconstruct", make_reconstruct, ".h5", read_datasets, True, assert_scenes_close),
        Workload("render", make_render, "", read_pictures, False, assert_pictures_close),
        Workload("render-mesh", make_render_mesh, "", read_pictures, False),
        Workload("animate", make_animate, ".h5", read_datasets, False),
        Workload("distance", make_distance, ".h5", read_datasets, False),
        Workload("export", make_export, ".ply", read_triangles, False),
        Workload("localize", make_localize, ".h5", read_datasets, True),
        Workload("image", make_image, ".tif", read_picture, True),
        *(Workload(f"array-{name}", make, ".npy", read_bytes, False) for name, make in ARRAYS.items()),
    ]
}
RESUMABLE = {name: workload for name, workload in WORKLOADS.items() if workload.resumes}


def each(workloads: dict[str, Workload], *quick: str) -> pytest.MarkDecorator:
    """Gives a test each `workload` in the full suite, and those named in the quick one."""
    cases = [
        pytest.param(w, id=name, marks=[] if name in quick else full_only) for name, w in workloads.items()
    ]
    return pytest.mark.parametrize("workload", cases)
