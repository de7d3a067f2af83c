"""Reads binary PLY files."""

from pathlib import Path
from typing import Any

import numpy as np
from numpy.typing import NDArray

TYPES = {"float": "<f4", "double": "<f8", "uchar": "u1"}


def read_ply(path: Path) -> tuple[NDArray[Any], NDArray[Any]]:
    """The vertices as records, and three indices for each triangle."""
    header, body = path.read_bytes().split(b"end_header\n", 1)
    lines = [line.split() for line in header.decode().splitlines()]
    assert lines[:2] == [["ply"], ["format", "binary_little_endian", "1.0"]]
    counts = {line[1]: int(line[2]) for line in lines if line[0] == "element"}
    fields = [(line[2], TYPES[line[1]]) for line in lines if line[0] == "property" and line[1] != "list"]
    vertices = np.frombuffer(body, np.dtype(fields), counts["vertex"])
    faces = np.frombuffer(body[vertices.nbytes :], np.dtype([("corners", "u1"), ("indices", "<i4", 3)]))
    assert len(faces) == counts.get("face", 0) and (faces["corners"] == 3).all()
    return vertices, faces["indices"]


def columns(vertices: NDArray[Any], names: str = "x y z") -> NDArray[Any]:
    return np.column_stack([vertices[name] for name in names.split()]).astype(float)
