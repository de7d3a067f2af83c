"""OBJ, PLY, X3D and VRML as people save them, and what is refused."""

import gzip
import struct
from pathlib import Path
from typing import Any

import numpy as np
import pytest
from datasets import Array, save
from harness import read_group, refusal, shoal
from PIL import Image

SQUARE = "v -1 -1 0\nv 1 -1 0\nv 1 1 0\nv -1 1 0\n"
QUARTERS = np.array([[[255, 0, 0], [0, 255, 0]], [[0, 0, 255], [255, 255, 0]]], np.uint8)
X3D_SQUARE = (
    "<IndexedFaceSet coordIndex='0 1 2 3' %s><Coordinate point='-1 -1 0 1 -1 0 1 1 0 -1 1 0'/>%s"
    "</IndexedFaceSet>"
)


def put(path: Path, content: str | bytes) -> Path:
    path.write_bytes(content.encode() if isinstance(content, str) else content)
    return path


def scene(content: str) -> str:
    return f"<X3D><Scene>\n{content}\n</Scene></X3D>"


def ply(form: str, vertex: str, face: str = "", counts: tuple[int, int] = (4, 1), comment: str = "") -> str:
    """The properties of the vertices and the further ones of the faces are separated by commas."""
    lines = ["ply", f"format {form} 1.0", f"comment {comment}", f"element vertex {counts[0]}"]
    lines += [f"property {entry}" for entry in vertex.split(",")]
    lines += [f"element face {counts[1]}", "property list uchar int vertex_indices"]
    lines += [f"property {entry}" for entry in filter(None, face.split(","))]
    return "\n".join([*lines, "end_header\n"])


XYZ = "float x,float y,float z"
TEXT_PLY = ply("ascii", XYZ) + "-1 -1 0\n1 -1 0\n1 1 0\n-1 1 0\n"


def look(mesh: Path, *words: object) -> tuple[Array, str]:
    """The middles of the square's quarters, unlit, and the warnings."""
    view = ["--size", "2x2", "--elevation", 0, "--distance", 1, "--fov", 90, "--ambient", 1]
    warnings = shoal("render", mesh, *view, *words, "-o", mesh.parent / "out", "--force").stderr
    return np.asarray(Image.open(mesh.parent / "out/orbit-0000.png")), warnings


def measure(points: Any, mesh: Path) -> dict[str, Array]:
    np.save(mesh.with_name("points.npy"), np.array(points, float))
    shoal("distance", mesh.with_name("points.npy"), mesh, "-o", mesh.with_name("out.h5"), "--force")
    return read_group(mesh.with_name("out.h5"), "points")


TEXTURED: dict[str, str | bytes] = {
    "square.obj": "\ufeffmtllib My Skin.mtl\r\n"
    + SQUARE.replace("\n", " # a corner\r\n  ")
    + "vt 0 0\r\nvt 1. .0\r\nvt +1 1 0\r\nvt\t0 1\r\nvn nan nan nan\r\n"
    + "usemtl a skin\r\nf -4/1/1 2/2/1 \\\r\n -2/-2/1 4/4/1",
    "corners.ply": ply("ascii", XYZ + ",float s,float t", comment="TextureFile maps/skin.png")
    + "-1 -1 0 0 0\n1 -1 0 1 0\n1 1 0 1 1\n-1 1 0 0 1\n4 0 1 2 3",
    "faces.ply": ply(
        "binary_big_endian",
        "short x,char y,double z",
        "list uchar float texcoord",
        comment="TextureFile maps/skin.png",
    ).encode()
    + struct.pack(
        ">" + "hbd" * 4 + "B4iB8f",
        -1,
        -1,
        0,
        1,
        -1,
        0,
        1,
        1,
        0,
        -1,
        1,
        0,
        4,
        0,
        1,
        2,
        3,
        8,
        0,
        0,
        1,
        0,
        1,
        1,
        0,
        1,
    ),
    "mapped.x3d": scene(
        '<Shape><Appearance><ImageTexture url=\'"absent.png" "maps/skin.png"\'/></Appearance>'
        + X3D_SQUARE % ("", "")
        + "</Shape>"
    ),
    "turned.x3d": scene(
        "<Shape><Appearance><PixelTexture image='2 2 3 0xFF 0xFFFF00 0xFF0000 0xFF00'/>"
        + "<TextureTransform rotation='1.5707963' center='-.5 -.5'/></Appearance>"
        + X3D_SQUARE % ("texCoordIndex='3 0 1 2'", "<TextureCoordinate point='0 0 1 0 1 1 0 1'/>")
        + "</Shape>"
    ),
    "box.wrl": "#VRML V2.0 utf8\nTransform { scale 1 1 1e-4 children Shape { geometry Box {} "
    + 'appearance Appearance { texture ImageTexture { url "maps/skin.png" } } } }',
    "grid.x3dv": """#X3D V3.3 utf8\nPROFILE Full COMPONENT Shape : 2 UNIT angle degree 0.0174532925
        META "a" "b # c"
        PROTO Unused [ field SFFloat a 1 ] { Group { children [ ] } }
        DEF S Script { eventIn SFTime go field SFNode me USE S url "javascript: function go() { \\" }" }
        Switch { whichChoice 1 children [ Shape { geometry Sphere {} },
        Transform { rotation 1 0 0 90 translation -1 1 0 children Shape {
        geometry ElevationGrid { xDimension 3 zDimension 3 height [0 0 0, 0 0 0, 0 0 0] colorPerVertex FALSE
        color Color { color [1 0 0, 0 1 0, 0 0 1, 1 1 0] } } } } ] }""",
}


@pytest.mark.parametrize("name", TEXTURED)
def test_every_format_shows_the_same_square(name: str, tmp_path: Path) -> None:
    save(tmp_path / "maps/skin.png", QUARTERS)
    put(tmp_path / "My Skin.mtl", "\ufeffnewmtl a skin\r\n\tKd 0 0 0\r\n\tmap_Kd -bm 1 .\\maps\\SKIN.png\r\n")
    picture, warnings = look(put(tmp_path / name, TEXTURED[name]))
    np.testing.assert_array_equal(picture, QUARTERS)
    assert warnings == ""


def test_dark_vertices_among_bytes_stay_dark(tmp_path: Path) -> None:
    dark = "".join(f"{line} 1 1 1\n" for line in SQUARE.splitlines() if line.startswith("v "))
    picture, _ = look(put(tmp_path / "a.obj", f"v 0 0 0 200 0 0\n{dark}f 2 3 4 5\n"))
    assert (picture == 1).all()


def test_missing_textures_are_one_warning_and_leave_the_colours(tmp_path: Path) -> None:
    put(
        tmp_path / "a.mtl",
        "newmtl a\nKd 1 0.2 0\nmap_Kd gone.png\nnewmtl b\nKd 0 0 0.4\nKe 0.2\nmap_Kd broken.png\n",
    )
    put(tmp_path / "broken.png", "not a picture")
    faces = "v 0 -1 0\nv 0 1 0\nvt 0 0\nusemtl a\nf 1/1 5/1 6/1 4/1\nusemtl b\nf 5/1 2/1 3/1 6/1\n"
    picture, warnings = look(put(tmp_path / "a.obj", "mtllib a.mtl\n" + SQUARE + faces))
    assert picture[0].tolist() == [[255, 51, 0], [51, 51, 153]]
    assert warnings.count("\n") == 1 and "2 of its textures" in warnings and "gone.png" in warnings
    (tmp_path / "a.mtl").unlink()
    picture, warnings = look(tmp_path / "a.obj")
    assert (picture == 204).all() and warnings.count("\n") == 1 and "a.mtl" in warnings


def test_the_transparency_of_a_texture_is_not_used(tmp_path: Path) -> None:
    save(tmp_path / "maps/skin.png", np.dstack([QUARTERS, np.array([[255, 128], [1, 0]], np.uint8)]))
    np.testing.assert_array_equal(look(put(tmp_path / "a.ply", TEXTURED["corners.ply"]))[0], QUARTERS)


def test_obj_comments_join_no_lines_and_are_no_part_of_a_name(tmp_path: Path) -> None:
    put(tmp_path / "a.mtl", "newmtl paint#1 # red\nKd 1 0 0\n")
    text = "mtllib a.mtl\n" + SQUARE + "usemtl paint#1\n  # from C:\\\nf 1 2 3 # D:\\\nf 1 3 4\n"
    picture, warnings = look(put(tmp_path / "a.obj", text))
    assert (picture == [255, 0, 0]).all() and warnings == ""


def test_materials_may_be_numbered_with_a_hash(tmp_path: Path) -> None:
    put(tmp_path / "a.mtl", "newmtl Material #1\nKd 1 0 0\nnewmtl Material #2\nKd 0 0 1\nnewmtl b\nKd 0 1 0")
    faces = "v 0 -1 0\nv 0 1 0\nusemtl %s\nf 1 5 6 4\nusemtl Material #2 \nf 5 2 3 6\n"
    for name, colour in ("Material #1", [255, 0, 0]), ("b #1", [0, 255, 0]):
        picture, _ = look(put(tmp_path / "a.obj", "mtllib a.mtl\n" + SQUARE + faces % name))
        assert picture[0].tolist() == [colour, [0, 0, 255]]


def test_a_comment_does_not_set_a_flag(tmp_path: Path) -> None:
    tube = "Shape { geometry Cylinder { top FALSE # TRUE closes it\n bottom TRUE } }"
    found = measure([(0, 1, 0), (0, -1, 0)], put(tmp_path / "a.wrl", tube))
    np.testing.assert_allclose(found["distance"], [1, 0], atol=0.005)


def test_no_address_is_followed(tmp_path: Path) -> None:
    """Each names a file that is there, and would change the picture."""
    save(tmp_path / "skin.png", QUARTERS)
    put(tmp_path / "defaults.dtd", '<!ATTLIST Material diffuseColor CDATA "1 0 0">')
    shape = (
        f"<Shape><Appearance><Material/><ImageTexture url='\"file://{tmp_path}/skin.png\"'/></Appearance>"
        + X3D_SQUARE % ("", "")
        + "</Shape>"
    )
    picture, warnings = look(
        put(tmp_path / "a.x3d", f'<!DOCTYPE X3D SYSTEM "{tmp_path}/defaults.dtd">' + scene(shape))
    )
    assert (picture == 204).all() and "URL" in warnings
    put(tmp_path / "part.xml", shape)
    put(tmp_path / "b.x3d", f'<!DOCTYPE X3D [<!ENTITY part SYSTEM "{tmp_path}/part.xml">]>' + scene("&part;"))
    assert "external entity" in refusal("render", tmp_path / "b.x3d", "-o", tmp_path / "b")


def test_points_keep_their_order_and_every_digit(tmp_path: Path) -> None:
    points = np.random.default_rng(1).uniform(4e6, 4e6 + 1, (40000, 3))
    points.view(np.uint8)[0, 0] = ord("\n")  # where a careless reader ends the header
    text = "".join(f"v {x} {y} {z}\n" for x, y, z in points.tolist()) + "f 40000 2 39999\nf 1 2 3\n"
    binary = ply("binary_little_endian", XYZ.replace("float", "double"), counts=(40000, 2)).encode()
    binary += points.tobytes() + struct.pack("<B3iB3i", 3, 39999, 1, 39998, 3, 0, 1, 2)
    for mesh in put(tmp_path / "a.obj.gz", gzip.compress(text.encode(), 1)), put(tmp_path / "a.PLY", binary):
        shoal("distance", mesh, mesh, "--samples", 10, "-o", tmp_path / "out.h5", "--force")
        found = read_group(tmp_path / "out.h5", "points")
        np.testing.assert_array_equal(np.column_stack([found[axis] for axis in "xyz"]), points)
        assert found["distance"][[0, 39999]].tolist() == [0, 0] and found["face"][[0, 39999]].tolist() == [
            1,
            0,
        ]


def test_concave_polygons_keep_their_outline_and_degenerate_ones_are_harmless(tmp_path: Path) -> None:
    outline = [(0, 0), (3, 0), (3, 3), (2, 3), (2, 1), (1.5, 1), (1, 1), (1, 3), (0, 3)]
    text = (
        "".join(f"v {x} {y} 0\n" for x, y in outline)
        + "f 1 2 3 4 5 6 7 8 9\nf 1 1 1\nf 5 6 7\nf 1 2\nf 2 2 3 3\n"
    )
    found = measure(
        [(1.4, 2, 0), (0.5, 2.9, 1), (2.5, 2.9, -2), (1.5, 0.5, 3)], put(tmp_path / "u.obj", text)
    )
    np.testing.assert_allclose(found["distance"], [0.4, 1, 2, 3])
    assert (found["face"] == 0).all()
    assert set(np.unique(look(tmp_path / "u.obj")[0])) <= {0, 204}


@pytest.mark.parametrize(
    "geometry",
    [
        "<IndexedTriangleSet index='0 1 2 2 1 3'>%s</IndexedTriangleSet>",
        "<IndexedQuadSet index='0 1 3 2'>%s</IndexedQuadSet>",
        "<IndexedTriangleFanSet index='0 1 3 2 -1'>%s</IndexedTriangleFanSet>",
        "<TriangleStripSet stripCount='4'>%s</TriangleStripSet>",
    ],
)
def test_x3d_sets_make_their_faces(geometry: str, tmp_path: Path) -> None:
    mesh = put(
        tmp_path / "a.x3d",
        scene("<Shape>" + geometry % "<Coordinate point='0 0 0 1 0 0 0 1 0 1 1 0'/>" + "</Shape>"),
    )
    np.testing.assert_allclose(
        measure([(0.1, 0.5, 1), (0.9, 0.5, 1), (0.5, 0.1, 1), (0.5, 0.9, 1)], mesh)["distance"], 1
    )


def test_x3d_solids_have_their_sizes(tmp_path: Path) -> None:
    solids = [
        "Sphere radius='2'",
        "Box size='2 4 6'",
        "Cylinder radius='2' height='6'",
        "Cone bottomRadius='3' height='8'",
    ]
    text = "".join(
        f"<Transform translation='{20 * i} 0 0'><Shape><{solid}/></Shape></Transform>"
        for i, solid in enumerate(solids)
    )
    points = [(1, 2, 2), (20, 0, 4), (20, 4, 0), (40, 4, 1), (43, 1, 4), (60, 5, 0), (62, -6, 0), (60, -4, 4)]
    np.testing.assert_allclose(
        measure(points, put(tmp_path / "a.x3d", scene(text)))["distance"],
        [1, 1, 2, 1, 3, 1, 2, 1],
        atol=0.005,
    )


BOMB = "DEF N0 Shape { geometry Box {} }\n" + "".join(
    f"DEF N{i + 1} Group {{ children [ USE N{i} USE N{i} ] }}\n" for i in range(60)
)
BAD = {
    "high.obj": (SQUARE + "f 1 2 3\nf 1 2 5\n", "line 6: the index 5 is out of range"),
    "low.obj": (SQUARE + "f 1 2 -5\n", "line 5: the index -5"),
    "zero.obj": (SQUARE + "f 0 1 2\n", "line 5: the index 0"),
    "uv.obj": (SQUARE + "vt 0 0\nf 1/1 2/2 3/1\n", "line 6: the index 2"),
    "comma.obj": ("v 1,5 2,5 0\n", "line 1: '1,5'"),
    "nan.obj": (SQUARE + "v 0 nan 0\n", "line 5: 'nan'"),
    "curved.obj": (SQUARE + "surf 0 1 0 1 1 2 3 4\n", "line 5: free-form"),
    "cut.obj": (SQUARE + "f 1 2 3\nf 1 3 4 \\\n", "line 6: it ends in a backslash"),
    "empty.obj": ("# nothing\n", "it is empty"),
    "bare.obj": (SQUARE, "no faces"),
    "high.ply": (TEXT_PLY + "3 0 1 4\n", "line 15: face 0: the index 4"),
    "short.ply": (TEXT_PLY, "face 0: the file ends"),
    "long.ply": (TEXT_PLY + "3 0 1 2\n3 0 2 3\n", "line 16: there are more records"),
    "cut.ply": (
        ply("binary_little_endian", XYZ, counts=(4_000_000_000, 1)) + "\0" * 30,
        "vertex 2: the file ends",
    ),
    "high.x3d": (
        scene("<Shape>" + X3D_SQUARE.replace("2 3", "2 7") % ("", "") + "</Shape>"),
        "line 2: the index 7, entry 3",
    ),
    "cut.x3d": ("<X3D><Scene>\n<Shape>", "line 2: it is not sound XML"),
    "empty.x3d": (scene(""), "it is empty"),
    "inline.x3d": (scene("<Inline url='\"high.x3d\"'/>"), "line 2: an Inline"),
    "text.x3d": (scene("<Shape><Text string='a'/></Shape>"), "line 2: Text is not supported"),
    "self.wrl": ("DEF A Group { children USE A }", "inside itself"),
    "deep.wrl": ("Group { children " * 5000, "limit of 256"),
    "bomb.wrl": (BOMB, "limit of"),
    "cut.wrl": ("\nShape { geometry IndexedFaceSet {\ncoordIndex [ 0 1", "line 3: the coordIndex"),
    "own.wrl": ("PROTO Mine [] { Shape { geometry Box {} } }\nMine {}", "line 2: ProtoInstance"),
    "paint.wrl": (
        "PROTO Red [] { Material {} }\nShape { appearance Appearance {\nmaterial "
        "Red {} } geometry IndexedFaceSet { coordIndex [0 1 2] "
        "coord Coordinate { point [0 0 0 1 0 0 0 1 0] } } }",
        "line 3: ProtoInstance",
    ),
}


@pytest.mark.parametrize("name", BAD)
def test_bad_files_are_refused_with_their_place(name: str, tmp_path: Path) -> None:
    content, cause = BAD[name]
    message = refusal(
        "render", put(tmp_path / name, content), "-o", tmp_path / "out", ranks=2 if name == "high.obj" else 1
    )
    assert f"{name}: " in message and cause in message
    assert not (tmp_path / "out").exists()


def test_a_large_obj_keeps_its_materials_and_relative_indices_throughout(tmp_path: Path) -> None:
    """Each of 400 by 400 squares fills a pixel. The material changes once, after 251 rows."""
    put(tmp_path / "a.mtl", "newmtl red\nKd 1 0 0\nnewmtl blue\nKd 0 0 1\n")
    lines = ["mtllib a.mtl", "vn 0 0 1", "usemtl red"]
    for y, x in np.ndindex(400, 400):
        lines += ["usemtl blue"] * ((y, x) == (251, 0))
        lines += [
            f"v {x} {y} 0\nv {x + 1} {y} 0\nv {x + 1} {y + 1} 0\nv {x} {y + 1} 0",
            "f -4//1 -3//1 -2//1 -1//-1",
        ]
    picture, _ = look(put(tmp_path / "a.obj", "\n".join(lines)), "--size", "400x400", "--distance", 200)
    assert (picture[:149] == [0, 0, 255]).all() and (picture[149:] == [255, 0, 0]).all()
