"""Files of every kind and format version open, whole, in this release.

Each archive in tests/fixtures/stored was made by the first release of its version, and is never made again.
It holds finished.h5 and, for a long command, its inputs and the same job as unfinished.h5.
"""

import shlex
import shutil
from pathlib import Path

import h5py
import numpy as np
import pytest
from beams import export
from harness import FIXTURES, read_group, refusal, shoal
from workloads import read_datasets, read_pictures

ARCHIVES = sorted(path.name.split(".")[0] for path in (FIXTURES / "stored").iterdir())


@pytest.fixture
def stored(name: str, tmp_path: Path, monkeypatch: pytest.MonkeyPatch) -> Path:
    shutil.unpack_archive(FIXTURES / f"stored/{name}.tar.xz", tmp_path)
    monkeypatch.chdir(tmp_path)
    return tmp_path / "finished.h5"


@pytest.mark.parametrize("name", ARCHIVES)
def test_it_opens_and_its_job_goes_on(name: str, stored: Path) -> None:
    about, before = shoal("info", stored, "--json").summary, read_datasets(stored)
    assert (
        about["complete"] and name.startswith(about["kind"]) and name.endswith(f"-{about['format_version']}")
    )
    assert {column["path"].strip("/") for column in about["columns"]} == before.keys()
    if not Path("unfinished.h5.partial").exists():
        return
    words = shlex.split(about["command"])[1:]
    assert shoal(*words, "--json").summary["resumed_from"] == about["steps"]
    assert shoal(*words, "-o", "unfinished.h5", "--json", ranks=2).summary["resumed_from"] > 0
    after = read_datasets(Path("unfinished.h5"))
    assert after.keys() >= before.keys()
    # A scene's cells depend on the ranks and on the release.
    for path, values in before.items() if about["kind"] != "reconstruct" else ():
        if values.dtype.kind == "f":
            np.testing.assert_allclose(after[path], values, 1e-4, 1e-9, err_msg=path)


@pytest.mark.parametrize("name", ARCHIVES)
def test_a_later_version_is_refused_by_name(stored: Path) -> None:
    with h5py.File(stored, "r+") as file:
        file.attrs["format_version"] = np.uint64(99)
    assert "version 99" in refusal("info", stored)


@pytest.mark.parametrize("name", ["track-1"])
def test_tables_are_exported(stored: Path) -> None:
    for table in "particles", "aperture", "moments":
        exported = export(stored, table)
        for column, values in read_group(stored, table).items():
            np.testing.assert_array_equal(exported[column], values)


@pytest.mark.parametrize("name", ["reconstruct-1"])
def test_a_scene_looks_as_it_did(stored: Path) -> None:
    shoal("render", stored, "--orbit", 1, "-o", "again")
    now, then = (read_pictures(Path(folder))["orbit-0000.png"].astype(int) for folder in ("again", "drawn"))
    assert np.abs(now - then).max() <= 1
    assert shoal("export", stored, "-o", "mesh.ply", "--json").summary["triangles"] > 100
