"""Makes, reads and writes meshes. It needs only NumPy."""

from pathlib import Path
from typing import Any

import numpy as np
from numpy.typing import NDArray

TYPES = {"float": "<f4", "double": "<f8", "uchar": "u1"}
FACE = np.dtype([("corners", "u1"), ("indices", "<i4", 3)])


def read_ply(path: Path) -> tuple[NDArray[Any], NDArray[Any]]:
    """The vertices as records, and three indices for each triangle."""
    header, body = path.read_bytes().split(b"end_header\n", 1)
    lines = [line.split() for line in header.decode().splitlines()]
    assert lines[:2] == [["ply"], ["format", "binary_little_endian", "1.0"]]
    counts = {line[1]: int(line[2]) for line in lines if line[0] == "element"}
    fields = [(line[2], TYPES[line[1]]) for line in lines if line[0] == "property" and line[1] != "list"]
    vertices = np.frombuffer(body, np.dtype(fields), counts["vertex"])
    faces = np.frombuffer(body[vertices.nbytes :], FACE)
    assert len(faces) == counts.get("face", 0) and (faces["corners"] == 3).all()
    return vertices, faces["indices"]


def columns(vertices: NDArray[Any], names: str = "x y z") -> NDArray[Any]:
    return np.column_stack([vertices[name] for name in names.split()]).astype(float)


def write_ply(path: Path, points: NDArray[Any], triangles: NDArray[Any]) -> Path:
    """The coordinates keep their type, which is float32 or float64."""
    real = "float" if points.dtype == np.float32 else "double"
    faces = np.empty(len(triangles), FACE)
    faces["corners"], faces["indices"] = 3, triangles
    header = (
        f"ply\nformat binary_little_endian 1.0\nelement vertex {len(points)}\n"
        + "".join(f"property {real} {axis}\n" for axis in "xyz")
        + f"element face {len(faces)}\nproperty list uchar int vertex_indices\nend_header\n"
    )
    path.write_bytes(header.encode() + points.tobytes() + faces.tobytes())
    return path


def write_obj(
    path: Path, points: NDArray[Any], triangles: NDArray[Any], uvs: NDArray[Any] | None = None
) -> Path:
    """Texture coordinates are for each corner of each triangle, and refer to the picture STEM.png."""
    text = "v %.9g %.9g %.9g\n" * len(points) % tuple(points.ravel())
    if uvs is None:
        path.write_text(text + "f %d %d %d\n" * len(triangles) % tuple(triangles.ravel() + 1))
        return path
    distinct, places = np.unique(uvs.reshape(-1, 2) @ [1, 1j], return_inverse=True)
    text += "vt %.7f %.7f\n" * len(distinct) % tuple(distinct.view(float))
    text += (
        "f %d/%d %d/%d %d/%d\n" * len(triangles) % tuple(np.stack([triangles.ravel(), places], 1).ravel() + 1)
    )
    path.write_text(f"mtllib {path.stem}.mtl\nusemtl skin\n{text}")
    path.with_suffix(".mtl").write_text(f"newmtl skin\nmap_Kd {path.stem}.png\n")
    return path


def ball(side: int) -> tuple[NDArray[Any], NDArray[Any], NDArray[Any]]:
    """A closed unit sphere of 12 side^2 triangles: points, triangles, and their texture coordinates."""
    u, v = (grid.ravel() for grid in np.meshgrid(np.arange(side + 1), np.arange(side + 1), indexing="ij"))
    first = np.flatnonzero((u < side) & (v < side))[:, None]
    square = (first + np.array([0, side + 1, side + 2, 0, side + 2, 1])).reshape(-1, 3)
    lattice, triangles, uvs = [], [], []
    for face in range(6):
        lattice.append(np.roll(np.stack([u, v, np.full_like(u, face % 2 * side)], 1), face // 2, 1))
        corners = square if face % 2 else square[:, ::-1]
        triangles.append(corners + face * len(u))
        uvs.append((np.stack([u, v], 1)[corners] / side + [face % 3, face // 3]) / [3, 2])
    cube = np.concatenate(lattice)
    _, kept, places = np.unique(cube @ (side + 1) ** np.arange(3), return_index=True, return_inverse=True)
    points = np.tan((cube[kept] / side - 0.5) * np.pi / 2)
    return (
        points / np.linalg.norm(points, axis=1)[:, None],
        places[np.concatenate(triangles)],
        np.concatenate(uvs),
    )


def lumps(directions: NDArray[Any], seed: int, octaves: int = 3) -> NDArray[Any]:
    """Turns a sphere's points into those of a rock, with hollows, and finer ripples for more octaves."""
    random = np.random.default_rng(seed)
    radii = np.zeros(len(directions))
    for octave in range(octaves):
        waves, phases = random.normal(0, 2 * 2.2**octave, (3, 6)), random.uniform(0, 2 * np.pi, 6)
        radii += 0.1 * 0.36**octave * np.sin(directions @ waves + phases).sum(1)
    return np.asarray(directions * np.exp(radii)[:, None])


def mottle(width: int, height: int, seed: int) -> NDArray[np.uint8]:
    """A picture that repeats without a seam, with detail at every scale."""
    frequency = np.hypot(np.fft.fftfreq(height)[:, None], np.fft.rfftfreq(width))
    spectrum = np.exp(-((frequency / 0.2) ** 2)) / np.maximum(frequency, 8 / width)
    layers = np.fft.irfft2(
        np.fft.rfft2(np.random.default_rng(seed).normal(size=(4, height, width))) * spectrum
    )
    colours = (0.5 * layers[:3] + layers[3]).transpose(1, 2, 0)
    return np.asarray(np.clip(150 + 42 * colours / colours.std(), 20, 255), np.uint8)
