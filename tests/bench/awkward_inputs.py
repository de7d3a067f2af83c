"""Generated jobs of the kinds that no default was chosen on. A scale of 10 has ten times the data of 1."""

import json
import sys
from collections.abc import Callable, Iterator
from dataclasses import dataclass
from pathlib import Path
from typing import Any

import numpy as np
import tifffile
from PIL import Image

sys.path.append(str(Path(__file__).resolve().parents[1] / "end-to-end"))
import robots
from beams import DEMO_RING
from harness import shoal
from meshes import ball, lumps, mottle, write_obj, write_ply


@dataclass
class Job:
    name: str
    words: str  # after "shoal", in the current folder, and ending with the output
    peer: str = ""  # a Python program that does the same, or its first step
    writes: int = 1  # of as many bytes as the output has


Jobs = Iterator[Job]
MATCHED = "--emittance 1e-6 --sigma-z 0.3"
BLUR = "cv2.GaussianBlur({}, (17, 17), 2, borderType=cv2.BORDER_REFLECT)"


def write_ring(path: str, laps: int, after_magnet: Callable[[], list[dict[str, Any]]]) -> None:
    """The demo ring so many times over, with an element of its own at every place."""
    demo = json.loads(DEMO_RING.read_text())
    elements = []
    for name in demo["element_names"] * laps:
        elements.append(demo["elements"][name])
        elements += after_magnet() if "knl" in elements[-1] else []
    named = {f"element.{i}": element for i, element in enumerate(elements)}
    named |= {name: e | {"harmonic": 20 * laps} for name, e in named.items() if "harmonic" in e}
    Path(path).write_text(json.dumps(demo | {"elements": named, "element_names": [*named]}, indent=1))


def rings(scale: int) -> Jobs:
    random = np.random.default_rng(1)

    def errors() -> list[dict[str, Any]]:
        normal, skew = (random.normal(size=(2, 15)) * 1e-9 * 30.0 ** np.arange(15)).tolist()
        return [{"__class__": "Multipole", "knl": normal, "ksl": skew}]

    def aperture() -> list[dict[str, Any]]:
        angles = np.linspace(0, 2 * np.pi, 12, endpoint=False)
        corners = {
            "x_vertices": (0.06 * np.cos(angles)).tolist(),
            "y_vertices": (0.04 * np.sin(angles)).tolist(),
        }
        return [{"__class__": "LimitPolygon"} | corners]

    write_ring("errors.json", 11, errors)
    write_ring("apertures.json", 11, aperture)
    write_ring("long.json", 47 * scale, errors)
    beam = f"--gaussian {2000 * scale} {MATCHED} --turns 100"
    yield Job("track, errors of order 15 in every magnet", f"track errors.json {beam} -o run.h5")
    yield Job("track, a polygon after every magnet", f"track apertures.json {beam} -o run.h5")
    yield Job("track, moments at every element", f"track {DEMO_RING} {beam} --moments-at * -o run.h5")
    yield Job(
        "track, 100 particles watched everywhere",
        f"track {DEMO_RING} --gaussian 100 {MATCHED} --turns {20 * scale} --monitor * -o run.h5",
    )
    yield Job("export of those trajectories", "export run.h5 --table trajectories -o out.csv")
    parse = "json.load(open('long.json'))"
    yield Job(
        "track, a turn of a 60 MB line",
        "track long.json --sigma 1e-4,0,0,0,0,0 --gaussian 8 --turns 1 -o run.h5",
        parse,
    )
    yield Job("twiss of that line", "twiss long.json --4d -o optics.tfs")
    shoal("twiss", "long.json", "--4d", "-o", "optics.h5")
    yield Job("plot of its optics", "plot optics.h5 -o out.png")


def beams(scale: int) -> Jobs:
    rows = np.random.default_rng(2).normal(size=(10**5, 6)) * [2e-3, 1e-4, 1e-3, 1e-4, 0.3, 1e-3]
    Path("beam.csv").write_text(
        "x,px,y,py,zeta,delta\n" + ("%.17g," * 5 + "%.17g\n") * len(rows) % tuple(rows.flat) * 10 * scale
    )
    read = "np.loadtxt('beam.csv', delimiter=',', skiprows=1)"
    yield Job(
        "track, a turn of 1e7 particles from CSV",
        f"track {DEMO_RING} --particles beam.csv --turns 1 -o run.h5",
        read,
    )
    columns = "[c[:] for c in h5py.File('run.h5')['particles'].values()]"
    write = f"np.savetxt('out.csv', np.column_stack({columns}), '%.17g', ',')"
    yield Job("export of those", "export run.h5 -o out.csv", write)
    yield Job("plot of their phase space", "plot run.h5 --kind phase-space -o out.png")
    yield Job("info on them", "info run.h5")
    yield Job(
        "track, with 3 checkpoints of them",
        f"track {DEMO_RING} --particles run.h5 --turns 4 --checkpoint-every 0.001s -o again.h5",
        writes=4,
    )


def pictures(scale: int) -> Jobs:
    texture = mottle(2048, 1024, 3)
    Path("small").mkdir()
    for i in range(100 * scale):
        Image.fromarray(texture[i % 700 :, i:][: 200 + i % 50, :320]).save(f"small/{i}.jpg", quality=90)
    blurred = BLUR.format("cv2.imread('small/' + n)")
    each = f"for n in os.listdir('small'): cv2.imwrite('out/' + n, {blurred})"
    yield Job(
        "image, 1,000 small JPEG files",
        "image small gaussian=2 --format jpg -o out",
        f"os.mkdir('out')\n{each}",
    )
    values = np.resize(texture[..., 0], 5_000_000 * scale)
    for name, shape in ("tall", (-1, 5)), ("wide", (50, -1)):
        np.save(f"{name}.npy", values.reshape(shape))
        peer = f"np.save('out.npy', {BLUR.format(f'''np.load('{name}.npy')''')})"
        yield Job(
            f"image, {name}, with a side of {max(shape)}", f"image {name}.npy gaussian=2 -o out.npy", peer
        )
    tifffile.imwrite(
        "bands.tif", values.reshape(-1, 500, 100), photometric="minisblack", planarconfig="contig"
    )
    peer = "tifffile.imwrite('out.tif', ndimage.gaussian_filter(tifffile.imread('bands.tif'), (2, 2, 0)))"
    yield Job("image, 100 bands", "image bands.tif gaussian=2 -o out.tif", peer)
    np.save("square.npy", values.reshape(-1, 5000))
    yield Job(
        "image, sigma 60",
        "image square.npy gaussian=60 -o out.npy",
        "np.save('out.npy', cv2.GaussianBlur(np.load('square.npy'), (481, 481), 60))",
    )
    yield Job("image, every table to HDF5", "image square.npy equalize histogram=256 mean fast=2 -o out.h5")
    yield Job("plot of its corners", "plot out.h5 -o out.png")


def arrays(scale: int) -> Jobs:
    values = np.random.default_rng(4).random(4_800_000 * scale, np.float32)
    np.save("places.npy", np.array([0.3, 0.9], np.float32))
    for name, shape, axis in ("pairs", (-1, 2), 1), ("rows", (2, -1), 0), ("middle", (-1, 3, 2, 4), 1):
        np.save(f"{name}.npy", values.reshape(shape))
        along = f"{name}.npy --axis {axis} -o out.npy"
        for operation, call in ("mean", "mean"), ("scan", "cumsum"):
            peer = f"np.save('out.npy', np.load('{name}.npy').{call}({axis}))"
            yield Job(
                f"array {operation}, axis {axis} of {shape}".replace("-1", "N"),
                f"array {operation} {along}",
                peer,
            )
    between = "x[:, :1] + (x[:, 1:] - x[:, :1]) * np.load('places.npy')"
    peer = f"x = np.load('pairs.npy'); np.save('out.npy', {between})"
    yield Job("array interp, axis 1 of (N, 2)", "array interp pairs.npy places.npy --axis 1 -o out.npy", peer)
    peer = "np.save('out.npy', np.histogram(np.load('pairs.npy'), 10**6)[0])"
    yield Job("array histogram, a million bins", "array histogram pairs.npy --bins 1e6 -o out.npy", peer)


def logs(scale: int) -> Jobs:
    robots.drive(10000 * scale).save(Path())
    log = "log.csv --beacons beacons.csv --start 8,2,0"
    yield Job("localize, 100,000 rows with 500 particles", f"localize {log} --particles 500 -o run.h5")
    yield Job("export of that path", "export run.h5 -o out.csv")
    yield Job("plot of it", "plot run.h5 -o out.png")


def write_terrain(side: int) -> None:
    x, y = np.mgrid[: 4 * side + 1, : side + 1] / side
    heights = 0.05 * np.sin(5 * x) * np.cos(7 * y) + 0.02 * np.sin(19 * x + 13 * y)
    index = np.arange(x.size).reshape(x.shape)
    a, b, c, d = (part.ravel() for part in (index[:-1, :-1], index[1:, :-1], index[1:, 1:], index[:-1, 1:]))
    triangles = np.concatenate([np.column_stack([a, b, c]), np.column_stack([a, c, d])])
    uvs = np.column_stack([x.ravel() / 4, y.ravel()])[triangles]
    write_obj(Path("terrain.obj"), np.column_stack([x.ravel(), y.ravel(), heights.ravel()]), triangles, uvs)
    Image.fromarray(mottle(2048, 512, 5)).save("terrain.png")


def scenes(scale: int) -> Jobs:
    write_terrain(32)
    photograph = ["render", "terrain.obj", "--up", "z", "--elevation", "50,65,80"]
    shoal(*photograph, "--orbit", 100 * scale, "--size", "160x120", "-o", "many")
    shoal(
        *photograph,
        "--orbit",
        6,
        "--size",
        f"{round(2000 * scale**0.5)}x{round(1500 * scale**0.5)}",
        "-o",
        "huge",
    )
    draft = "--box 0,0,-0.1,4,1,0.1 --quality draft --resolution"
    yield Job("reconstruct, 1,000 small photographs", f"reconstruct many {draft} 128 -o scene.h5")
    yield Job("reconstruct, 6 of 30 megapixels", f"reconstruct huge {draft} 128 -o scene.h5")
    yield Job(
        "reconstruct, a wide flat scene", f"reconstruct huge {draft} {round(160 * scale**0.5)} -o scene.h5"
    )
    yield Job("render of it, 10 views", "render scene.h5 --orbit 10 -o out")
    yield Job("export of its mesh", "export scene.h5 -o out.ply")


def surfaces(scale: int) -> Jobs:
    directions, triangles, _ = ball(round(130 * scale**0.5))
    points = lumps(directions, 6).astype(np.float32)
    write_ply(Path("rock.ply"), points, triangles)
    write_obj(Path("rock.obj"), points, triangles)
    np.save("points.npy", np.resize(points, (100_000 * scale, 3)) * 1.05)
    for suffix in "ply", "obj":
        yield Job(
            f"render, a view of 2e6 triangles in {suffix.upper()}", f"render rock.{suffix} --orbit 1 -o out"
        )
    yield Job("distance of a million points to them", "distance points.npy rock.ply -o out.csv")


FAMILIES = {family.__name__: family for family in (rings, beams, pictures, arrays, logs, scenes, surfaces)}
