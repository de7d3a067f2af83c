"""An image's bits depend on neither the ranks, nor the tiles, nor where the run was stopped."""

import os
from pathlib import Path

import pytest
import tifffile
from harness import assert_same_bits, kill_all, read_group, refusal, shoal, start, wait_for
from images import noise
from PIL import Image

STEPS = ["gaussian=2", "mean", "downsample=2", "equalize", "histogram=100", "fast=0.02"]
STOP = ["--max-time", "0.001s"]


def contents(folder: Path) -> dict[str, bytes]:
    return {path.name: path.read_bytes() for path in folder.iterdir()}


def run(source: Path, folder: Path, *words: object, ranks: int = 1) -> dict[str, bytes]:
    folder.mkdir(exist_ok=True)
    shoal("image", source, *words, "-o", folder / "out.tif", "--force", ranks=ranks)
    return contents(folder)


@pytest.fixture
def source(tmp_path: Path) -> Path:
    tifffile.imwrite(tmp_path / "in.tif", noise((211, 301), "float32"), tile=(32, 32), compression="zlib")
    return tmp_path / "in.tif"


def test_ranks_and_tiles_give_the_same_bytes(tmp_path: Path, source: Path) -> None:
    expected = run(source, tmp_path / "one", *STEPS)
    assert expected["out.corners.csv"].count(b"\n") > 100
    # A halo spans many ranks, then some ranks have no tile, and at last nothing can stay on the device.
    for ranks, options in (
        (2, []),
        (3, ["--tile", "1"]),
        (5, ["--tile", "7"]),
        (5, ["--tile", "60"]),
        (2, ["--memory", "400K"]),
    ):
        assert run(source, tmp_path / "other", *STEPS, *options, ranks=ranks) == expected


def test_a_run_stopped_after_each_round_goes_on_with_other_ranks(tmp_path: Path, source: Path) -> None:
    words = [*STEPS, "--compress", "--tiff-tile", "16"]
    expected = run(source, tmp_path / "one", *words)
    (tmp_path / "out").mkdir()
    command = ["image", source, *words, "-o", tmp_path / "out/out.tif"]
    # Four passes of 106 rows each.
    for ranks, rows in ((1, 64), (2, 32), (3, 16), (1, 64), (1, 80), (2, 16), (1, 48)):
        shoal(*command, *STOP, "--tile", rows, ranks=ranks, code=75)
    assert not (tmp_path / "out/out.tif").exists()
    assert (
        shoal("plot", tmp_path / "out/out.tif", "-o", tmp_path / "plot.png", "--json").summary["kind"]
        == "histogram"
    )
    assert "another job" in refusal(*command, "--arc", 10)
    assert shoal(*command, "--json").summary["resumed_from"] == 3 * 106 + 48
    assert contents(tmp_path / "out") == expected


def test_a_resumed_result_has_the_same_pixels_preview_and_tables(tmp_path: Path, source: Path) -> None:
    command = ["image", source, "gaussian=2", "mean", "fast=0.5", "-o"]
    shoal(*command, tmp_path / "one.h5")
    shoal(*command, tmp_path / "out.h5", *STOP, "--tile", 37, ranks=2, code=75)
    assert "unfinished" in shoal("plot", tmp_path / "out.h5", "-o", tmp_path / "plot.png").stdout
    shoal(*command, tmp_path / "out.h5", ranks=3)
    for group in ("/", "preview", "mean", "corners"):
        assert_same_bits(read_group(tmp_path / "out.h5", group), read_group(tmp_path / "one.h5", group))


def test_a_changed_input_or_a_damaged_draft_is_not_resumed(tmp_path: Path, source: Path) -> None:
    command = ["image", source, "gaussian=2", "-o", tmp_path / "out.tif", "--tile", 50]
    shoal(*command, *STOP, code=75)
    os.truncate(tmp_path / "out.tif.partial/growing-0.picture", 5000)
    assert "shorter than its checkpoint" in refusal(*command, "--quiet")
    tifffile.imwrite(source, noise((211, 301), "float32", 1))
    assert "another job" in refusal(*command)
    assert shoal(*command, "--force", "--json").summary["resumed_from"] == 0


def test_a_folder_is_dealt_out_and_survives_a_kill(tmp_path: Path) -> None:
    (tmp_path / "in").mkdir()
    for i in range(40):
        Image.fromarray(noise((30 + 9 * i, 200, 3), "uint8")).save(
            tmp_path / f"in/{i}.{'png' if i % 5 else 'tif'}"
        )
    command = ["image", tmp_path / "in", "gaussian=2", "fast=5", "--format", "png"]
    expected = shoal(*command, "-o", tmp_path / "one", "--json").summary
    command += ["-o", tmp_path / "out"]
    process = start(*command, "--checkpoint-every", "0.001s", "--tile", 1)
    wait_for(tmp_path / "out.partial", "state-*", process)
    kill_all(process)
    assert not (tmp_path / "out").exists()
    shoal(*command, *STOP, ranks=2, code=75)
    found = shoal(*command, "--json", ranks=3).summary
    assert found["resumed_from"] > 0 and found["corners"] == expected["corners"] > 0
    assert contents(tmp_path / "out") == contents(tmp_path / "one")
    assert not (tmp_path / "out.partial").exists()
