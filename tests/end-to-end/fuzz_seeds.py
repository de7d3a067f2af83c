"""Valid inputs for each target of tests/checkers/fuzz.c. A maker also prepares the target's folder."""

import io
import json
from collections.abc import Callable, Iterable
from pathlib import Path
from typing import Any

import datasets
import numpy as np
from meshes import write_ply
from PIL import Image
from random_lattices import FAMILIES, PROTON, lattice

Maker = Callable[[Path], Iterable[list[bytes]]]


def texts(*each: str) -> Maker:
    return lambda _: ([text.encode()] for text in each)


def lines(_: Path) -> Iterable[list[bytes]]:
    for family in FAMILIES:
        whole = lattice(family, 0)
        for first in range(0, len(whole["element_names"]), 6):
            names = whole["element_names"][first : first + 6]
            parents = [whole["elements"][name].get("parent_name") for name in names]
            elements = {name: whole["elements"][name] for name in filter(None, names + parents)}
            yield [json.dumps(whole | {"element_names": names, "elements": elements}).encode()]
    drift = {"d": {"__class__": "Drift", "length": 1}}
    yield [
        json.dumps(
            {"elements": drift, "lines": {"ring": {"element_names": ["d"], "particle_ref": PROTON}}}
        ).encode()
    ]


def cameras(write: Callable[..., None], pattern: str, *more: object) -> Maker:
    def make(folder: Path) -> Iterable[list[bytes]]:
        views = datasets.random_views("a.png", "b.png", model="OPENCV")
        datasets.write_images(folder, views)
        write(folder, views, *more)
        yield [path.read_bytes() for path in sorted(folder.glob(pattern))]

    return make


def pictures(_: Path) -> Iterable[list[bytes]]:
    kinds: list[tuple[str, str, dict[str, Any]]] = [
        ("PPM", "L", {}),
        ("JPEG", "RGB", {}),
        ("JPEG", "L", {"progressive": True}),
    ]
    kinds += [("PNG", mode, {}) for mode in ("1", "P", "LA", "RGBA", "I")]
    kinds += [
        ("TIFF", mode, {"compression": how}) for mode in ("L", "P", "RGBA", "F") for how in (None, "tiff_lzw")
    ]
    for kind, mode, options in kinds:
        Image.fromarray(datasets.noise(3)[:5, :7]).convert(mode).save(file := io.BytesIO(), kind, **options)
        yield [file.getvalue()]


def arrays(_: Path) -> Iterable[list[bytes]]:
    for kind in "<f8", ">f4", "u1", "<i8", "<c8", "?":
        for values in np.ones((3, 6), kind), np.ones((2, 1, 3, 2), kind, "F"):
            np.save(file := io.BytesIO(), values)
            yield [file.getvalue()]


def files(*each: str) -> Maker:
    return lambda _: [[text.encode() for text in each]]


def plies(folder: Path) -> Iterable[list[bytes]]:
    yield [write_ply(folder / "mesh.ply", POINTS[:4], np.array([[0, 1, 2], [1, 3, 2]])).read_bytes()]
    axes = "".join(f"property float {name}\n" for name in ("x", "y", "z", "s", "t")) + "property uchar red\n"
    faces = "element face 1\nproperty list uchar int vertex_indices\nend_header\n"
    rows = "0 0 0 0 0 9\n1 0 0 1 0 9\n1 1 0 1 1 9\n0 1 0 0 1 9\n4 0 1 2 3\n"
    yield [
        f"ply\nformat ascii 1.0\ncomment TextureFile a.png\nelement vertex 4\n{axes}{faces}{rows}".encode()
    ]


X3D = """<X3D><Scene><Transform DEF='T' rotation='0 1 0 1' scale='1 2 3'><Shape DEF='S'>
<Appearance><Material diffuseColor='1 0 0'/><ImageTexture url='"a.png"'/></Appearance>
<IndexedFaceSet coordIndex='0 1 2 3 -1' colorIndex='0 1 0 1 -1' convex='false'>
<Coordinate DEF='C' point='0 0 0, 1 0 0, 1 1 0, 0 1 0'/><Color color='1 0 0 0 1 0'/></IndexedFaceSet></Shape>
</Transform><Switch whichChoice='0'><Shape USE='S'/></Switch>
<Shape><IndexedTriangleSet index='0 1 2'><Coordinate USE='C'/></IndexedTriangleSet></Shape>
<CoordinateInterpolator DEF='I' key='0 1' keyValue='0 0 0 1 0 0 1 1 0 0 1 0 0 0 1 1 0 1 1 1 1 0 1 1'/>
<ROUTE fromNode='I' fromField='value_changed' toNode='C' toField='set_point'/></Scene></X3D>"""

VRML = """#VRML V2.0 utf8
Transform { translation 1 2 3 children [ DEF S Shape { appearance Appearance { material Material { } }
geometry IndexedFaceSet { ccw FALSE coordIndex [0 1 2] coord DEF C Coordinate { point [0 0 0, 1 0 0, 0 1 0] }
texCoord TextureCoordinate { point [0 0 1 0 0 1] } } } Group { children USE S } ] } WorldInfo { title "a" }
DEF I CoordinateInterpolator { key [0 1] keyValue [0 0 0 1 0 0 0 1 0 0 0 1 1 0 1 0 1 1] }
ROUTE I.value_changed TO C.set_point
"""

POINTS = np.random.default_rng(0).normal(size=(24, 3)).round(2)

SEEDS: dict[str, Maker] = {
    "line": lines,
    "particles": texts(
        "x,px,y,py,zeta,delta\n1e-3,0,0,0,0.1,1e-4\n0,0,0,0,0,0\n",
        '\ufeffMy beam\r\n# note\r\n"X [mm]";Delta;state;at_turn\r\n1,5;1D-3;1;0\r\n\r\n',
        "x\ty\n1\t2\n",
    ),
    "colmap-text": cameras(datasets.write_colmap_text, "sparse/0/*", POINTS),
    "colmap-binary": cameras(datasets.write_colmap_binary, "sparse/0/*", POINTS),
    "transforms": cameras(datasets.write_transforms, "*.json"),
    "middlebury": cameras(datasets.write_middlebury, "*_par.txt"),
    "vxl": cameras(datasets.write_vxl, "cams/a.txt"),
    "picture": pictures,
    "npy": arrays,
    "quantities": texts("2.5e3", "1h30m", "8GiB", "-1,-1,0,1,1,2"),
    "matrix-market": texts(
        "%%MatrixMarket matrix coordinate real general\n% note\n3 4 2\n1 4 0.5\n3 1 -2\n",
        "%%MatrixMarket matrix coordinate complex hermitian\n2 2 1\n2 1 1 2\n",
        "%%MatrixMarket matrix coordinate pattern symmetric\n2 2 2\n1 1\n2 1\n",
    ),
    "filter": texts("1,2,1\n2,4,2\n", "0;1,5\r\n-1;0\r\n"),
    "obj": files(
        "mtllib mesh.mtl\nusemtl a\nv 0 0 0\nv 1 0 0\nv 1 1 0\nv 0 1 0\nvt 0 0\nvn 0 0 1\n"
        "f 1/1/1 2/1/1 -2/1/1 -1/1/1\n",
        "newmtl a\nKd 1 0 0\nmap_Kd a.png\n",
    ),
    "ply": plies,
    "x3d": texts(X3D),
    "vrml": texts(VRML),
    "points": texts("x,y,z\n1,2,3\n", "1 2 3\n4 5 6\n"),
    "carmen": texts(
        "PARAM robot_frontlaser_offset 0.1 host 0\nFLASER 3 1 2 81 0 0 0 0 0 0 1.5 host 1.5\n",
        "ROBOTLASER1 0 -1 2 1 80 0.01 0 3 1 2 3 0 0.1 0 0 0 0 0 0 0 0 0 0 1.5 host 1.5\n",
    ),
    "robot-csv": files(
        "time,v,w,beacon,range,bearing [deg]\n0,0.5,0.1,,,\n0.1,0.5,0.1,door,4,-3\n", "beacon,x,y\ndoor,1,2\n"
    ),
    "mrclam": files(
        "# codes\n1 5\n6 63\n", "6 1 2 0.01 0.01\n", "1.1 63 2 0.5\n1.1 5 1 0\n", "1 0.1 0\n2 0.1 0.2\n"
    ),
    "poses": texts("0 1 2 3\n1 2 3 4\n", "0 1 2 0 0 0 0 1\n"),
    "map": files(
        "image: map.pgm\nresolution: 0.05\norigin: [1, 2, 0.5]\nnegate: 0\n"
        "occupied_thresh: 0.65\nfree_thresh: 0.2\n",
        "P5 2 2 255 ~ ~ ",
    ),
}
