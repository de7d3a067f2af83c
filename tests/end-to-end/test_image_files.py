"""shoal image reads and writes what other programs do, and refuses what it cannot."""

import struct
import zlib
from pathlib import Path
from typing import Any

import h5py
import images
import numpy as np
import pytest
import tifffile
from harness import refusal, shoal
from images import load, noise
from PIL import Image


def copy(source: Path | str, output: Path, *options: object) -> images.Array:
    shoal("image", source, "-o", output, "--force", "--tile", 23, *options)
    return load(output)


def test_tiffs_of_every_build(tmp_path: Path) -> None:
    builds: list[tuple[str, int, dict[str, Any]]] = [
        ("uint8", 1, {"rowsperstrip": 7}),
        ("uint16", 3, {"tile": (32, 48), "compression": "zlib", "predictor": True}),
        ("float32", 1, {"bigtiff": True, "tile": (16, 16)}),
        ("uint16", 1, {"byteorder": ">", "rowsperstrip": 50}),
        ("uint8", 4, {"compression": "zlib"}),
        ("float32", 3, {"planarconfig": "separate", "photometric": "rgb", "rowsperstrip": 9}),
        ("uint16", 6, {"planarconfig": "contig", "photometric": "minisblack"}),
        *[(dtype, 1, {"tile": (32, 32)}) for dtype in ("int8", "int16", "int32", "uint32", "float64")],
    ]
    given = [noise((75, 101, channels), dtype).squeeze() for dtype, channels, _ in builds]
    (tmp_path / "in").mkdir()
    for i, (image, (_, _, options)) in enumerate(zip(given, builds, strict=True)):
        stored = image.transpose(2, 0, 1) if options.get("planarconfig") == "separate" else image
        tifffile.imwrite(tmp_path / f"in/{i}.tif", stored, **options)
    shoal("image", tmp_path / "in", "-o", tmp_path / "out", "--tile", 23)
    for i, image in enumerate(given):
        found = load(tmp_path / f"out/{i}.tif")
        assert found.dtype == (image.dtype if image.dtype in ("uint8", "uint16") else "float32")
        np.testing.assert_array_equal(found, image.astype(found.dtype))


def test_pictures_as_pillow_saves_them(tmp_path: Path) -> None:
    kinds: list[tuple[str, str, dict[str, Any]]] = [
        *[("png", mode, {}) for mode in ("L", "LA", "RGB", "RGBA", "P")],
        *[("jpg", "RGB", {"progressive": progressive}) for progressive in (False, True)],
        *[("tif", "RGB", {"compression": kind}) for kind in ("tiff_lzw", "jpeg")],
        ("tif", "P", {"strip_size": 1000}),
        ("pgm", "L", {}),
    ]
    (tmp_path / "in").mkdir()
    for i, (extension, mode, options) in enumerate(kinds):
        Image.fromarray(noise((75, 101, 4), "uint8")).convert("RGB" if mode == "P" else mode).convert(
            mode
        ).save(tmp_path / f"in/{i}.{extension}", **options)
    shoal("image", tmp_path / "in", "-o", f"{tmp_path}/out/", "--format", "png", "--tile", 23)
    for i, (extension, mode, _) in enumerate(kinds):
        expected = Image.open(tmp_path / f"in/{i}.{extension}").convert("RGB" if mode == "P" else mode)
        np.testing.assert_array_equal(load(tmp_path / f"out/{i}.png"), expected)


def test_a_strip_too_large_to_hold_is_read_by_rows(tmp_path: Path) -> None:
    image = np.add.outer(np.arange(4200), np.arange(4100) // 7).astype(np.float32)
    tifffile.imwrite(tmp_path / "in.tif", image, compression="zlib", rowsperstrip=4200)
    shoal("image", tmp_path / "in.tif", "-o", tmp_path / "out.npy", ranks=2)
    np.testing.assert_array_equal(np.load(tmp_path / "out.npy"), image)


def test_a_large_png_is_inflated_on_a_second_thread(tmp_path: Path) -> None:
    image, path = noise((2100, 1400, 3), "uint8") // 16, tmp_path / "in.png"
    Image.fromarray(image).save(path, compress_level=1)
    np.testing.assert_array_equal(copy(path, tmp_path / "again.png"), image)
    np.testing.assert_array_equal(copy(tmp_path / "again.png", tmp_path / "out.npy"), image)
    whole = path.read_bytes()
    for damaged in (whole[:-5000], whole[:-5000] + bytes([whole[-5000] ^ 1]) + whole[-4999:]):
        path.write_bytes(damaged)
        assert "cannot decode this PNG" in refusal("image", path, "-o", tmp_path / "no.npy")


def test_outputs_in_many_pieces(tmp_path: Path) -> None:
    deep, colour = noise((700, 501), "uint16"), noise((2000, 501, 3), "uint8")
    np.save(tmp_path / "deep.npy", deep)
    np.save(tmp_path / "colour.npy", colour)
    for name, image in (("deep", deep), ("colour", colour)):
        np.testing.assert_array_equal(copy(tmp_path / f"{name}.npy", tmp_path / "out.png"), image)
        for options in (["--compress"], ["--tiff-tile", "64"], ["--compress", "--tiff-tile", "256"]):
            np.testing.assert_array_equal(
                copy(tmp_path / f"{name}.npy", tmp_path / "out.tif", *options), image
            )
    Image.fromarray(colour).save(tmp_path / "whole.jpg", quality=80)
    np.testing.assert_array_equal(
        copy(tmp_path / "colour.npy", tmp_path / "out.jpg", "--quality", 80), load(tmp_path / "whole.jpg")
    )


def test_types_follow_the_output(tmp_path: Path) -> None:
    deep = noise((30, 40), "uint16")
    np.save(tmp_path / "deep.npy", deep)
    np.testing.assert_array_equal(
        copy(tmp_path / "deep.npy", tmp_path / "out.png", "--type", "uint8"), np.rint(deep / 257)
    )
    (tmp_path / "slope.csv").write_text("\ufeffsep=;\r\nFilter 2, for slopes;\r\n\r\n1,5;-0,5\r\n")
    step, expected = f"convolve={tmp_path}/slope.csv", images.convolve(deep, np.array([[1.5, -0.5]]))
    np.testing.assert_array_equal(copy(tmp_path / "deep.npy", tmp_path / "out.tif", step), expected)
    assert "clips" in shoal("image", tmp_path / "deep.npy", step, "-o", tmp_path / "clipped.png").stderr
    np.testing.assert_array_equal(load(tmp_path / "clipped.png"), np.rint(expected).clip(0, 65535))
    assert "--type uint8" in refusal("image", tmp_path / "out.tif", "-o", tmp_path / "floats.png")


def test_hdf5_in_and_out_with_plots(tmp_path: Path) -> None:
    image, data, result = noise((1030, 90, 3), "uint8"), tmp_path / "data.h5", tmp_path / "result.h5"
    with h5py.File(data, "w") as file:
        file.create_dataset("raw", data=image, chunks=(50, 50, 1), compression="gzip")
    steps = ["equalize", "mean", "histogram=16", "fast=20", "--tile", "100"]
    shoal("image", f"{data}:/raw", *steps, "-o", f"{data}:/even")
    shoal("image", f"{data}:/raw", *steps, "-o", result, ranks=2)
    with h5py.File(data) as file, h5py.File(result) as other:
        np.testing.assert_array_equal(file["raw"], image)
        np.testing.assert_array_equal(file["even"], other["image"])
        images.assert_near(
            other["preview/samples"][...].reshape(515, 45, 3), images.downsample(file["even"][...], 2)
        )
    assert shoal("info", result, "--json").summary["complete"]
    for table in ("mean", "histogram", "corners"):
        shoal("export", result, "--table", table, "-o", tmp_path / f"{table}.csv")
        assert (tmp_path / f"{table}.csv").read_bytes() == (tmp_path / f"data.{table}.csv").read_bytes()
    for kind, options in (
        ("corners", []),
        ("histogram", ["--kind", "histogram"]),
        ("image", ["--kind", "image"]),
    ):
        assert (
            shoal("plot", result, *options, "-o", tmp_path / f"{kind}.png", "--json").summary["kind"] == kind
        )
    assert (load(tmp_path / "corners.png") != load(tmp_path / "image.png")).mean() > 0.001


@pytest.mark.parametrize(
    ("words", "cause"),
    [
        ("blur=2 -o out.png", "'blur=2' is not a step"),
        ("gaussian -o out.png", "needs a value"),
        ("gaussian=-1 -o out.png", "not '-1'"),
        ("downsample=1.5 -o out.png", "whole number"),
        ("mean mean -o out.csv", "only once"),
        ("mean gaussian=1 -o out.csv", "the last step"),
        ("fast=20 --arc 8 -o out.csv", "9 to 16, not 8"),
        ("fast=20 --edge 2 -o out.csv", "--edge takes 3"),
        ("histogram=4 --range 3,3 -o out.csv", "--range takes"),
        ("mean --arc 10 -o out.csv", "--arc needs the step fast"),
        ("convolve=ragged.csv -o out.tif", "line 2"),
        ("convolve=nan.npy -o out.tif", "row 1, column 2 is nan"),
        ("convolve=spoilt.csv -o out.tif", "line 1: column 1 is 'none'"),
        ("convolve=bank.npy fast=5 -o out.csv", "bank"),
        ("convolve=bank.npy -o out.png", "at most 4 channels, not 5"),
        ("-o out.bmp", "follows the extension"),
        ("-o in.png --force", "is an input too"),
        ("fast=5 -o taken.png", "taken.corners.csv exists; give --force"),
        ("gaussian=2 --memory 1K -o out.png", "raise --memory"),
    ],
)
def test_bad_usage_is_refused(
    tmp_path: Path, monkeypatch: pytest.MonkeyPatch, words: str, cause: str
) -> None:
    monkeypatch.chdir(tmp_path)
    Image.fromarray(noise((20, 30), "uint8")).save("in.png")
    Path("ragged.csv").write_text("1,2,3\n4,5\n")
    Path("spoilt.csv").write_text("none,2\n4,5\n")
    Path("taken.corners.csv").touch()
    np.save("nan.npy", [[1, np.nan]])
    np.save("bank.npy", np.ones((5, 1, 1)))
    before = set(tmp_path.iterdir())
    assert cause in refusal("image", "in.png", *words.split())
    assert set(tmp_path.iterdir()) == before


@pytest.mark.parametrize("name", ["a.png", "a.jpg", "a.tif", "a.npy"])
def test_files_cut_short_or_with_absurd_headers_are_refused(tmp_path: Path, name: str) -> None:
    path, image = tmp_path / name, noise((300, 203), "uint8")
    np.save(path, image) if name == "a.npy" else Image.fromarray(image).save(path)
    whole = path.read_bytes()
    path.write_bytes(whole[: len(whole) * 3 // 4])
    assert name in refusal("image", path, "-o", tmp_path / "out.tif", "--tile", 40, ranks=2)
    if name == "a.png":
        header = b"IHDR" + struct.pack(">II", 60000, 60000) + whole[24:29]
        path.write_bytes(whole[:12] + header + struct.pack(">I", zlib.crc32(header)) + whole[33:])
    else:
        true, false = {
            "a.jpg": (struct.pack(">HH", 300, 203), struct.pack(">HH", 60000, 60000)),
            "a.tif": (struct.pack("<HHII", 256, 4, 1, 203), struct.pack("<HHII", 256, 4, 1, 60000000)),
            "a.npy": (b"(300, 203), }    ", b"(60000, 60000), }"),
        }[name]
        path.write_bytes(whole.replace(true, false, 1))
    assert "60000" in refusal("image", path, "-o", tmp_path / "out.tif")
    assert [found.name for found in tmp_path.iterdir()] == [name]


def test_what_is_not_one_image_is_refused(tmp_path: Path) -> None:
    for shape, cause in (((0, 5), "outside the limits"), ((7,), "(rows, columns)"), ((3, 20, 20), "a stack")):
        np.save(tmp_path / "a.npy", np.zeros(shape))
        assert cause in refusal("image", tmp_path / "a.npy", "-o", tmp_path / "out.npy")
    tifffile.imwrite(tmp_path / "a.tif", np.zeros((5, 20, 20), np.uint8))
    assert "stack of pages" in refusal("image", tmp_path / "a.tif", "-o", tmp_path / "out.npy")
    assert "same output" in refusal("image", tmp_path, "-o", tmp_path / "out")
    assert "must name a folder" in refusal("image", tmp_path, "-o", tmp_path / "out.png")
