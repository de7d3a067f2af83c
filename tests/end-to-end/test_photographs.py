"""Images and masks decode to what an independent library finds in them."""

from pathlib import Path
from typing import Any

import numpy as np
import pytest
from datasets import HEIGHT, WIDTH, Array, noise, probe, probe_refusal, random_views, save, write_colmap_text
from PIL import Image


def place(folder: Path, name: str) -> Path:
    """Where the image of a data set with one view belongs."""
    write_colmap_text(folder, random_views(name))
    (folder / "images").mkdir(exist_ok=True)
    return folder / "images" / name


def decode(folder: Path, *options: object, shrink: int = 1, bits: int = 8) -> Array:
    (view,) = probe(folder, "--photos", folder / "out", "--shrink", shrink, *options)["views"]
    samples = np.fromfile(folder / "out" / f"{view['stem']}.raw", f"uint{bits}")
    return samples.reshape(HEIGHT // shrink, WIDTH // shrink, 4)


@pytest.mark.parametrize(
    ("name", "mode", "options"),
    [
        *[("a.png", mode, {}) for mode in ("RGB", "L", "P", "1")],
        *[("a.jpg", mode, {"progressive": progressive}) for mode in ("RGB", "L") for progressive in (0, 1)],
        *[("a.tif", mode, {}) for mode in ("RGB", "L", "P", "1")],
        *[("a.tif", "RGB", {"compression": kind}) for kind in ("tiff_lzw", "tiff_adobe_deflate", "jpeg")],
        ("misnamed.png", "RGB", {"format": "JPEG"}),
    ],
)
def test_eight_bits(tmp_path: Path, name: str, mode: str, options: dict[str, Any]) -> None:
    path = place(tmp_path, name)
    Image.fromarray(noise(3)).convert(mode).save(path, **options)
    np.testing.assert_array_equal(decode(tmp_path), Image.open(path).convert("RGBA"))


@pytest.mark.parametrize("name", ["a.png", "a.tif"])
def test_sixteen_bits_are_kept(tmp_path: Path, name: str) -> None:
    grey = noise(most=65535)
    save(place(tmp_path, name), grey)
    np.testing.assert_array_equal(
        decode(tmp_path, bits=16), np.dstack([grey, grey, grey, np.full_like(grey, 65535)])
    )


def test_floats_run_from_zero_to_one(tmp_path: Path) -> None:
    grey = (noise() / 200 - 0.1).astype(np.float32)
    save(place(tmp_path, "a.tif"), grey)
    np.testing.assert_allclose(decode(tmp_path, bits=16)[..., 1], 65535 * grey.clip(0, 1), atol=0.51)


@pytest.mark.parametrize("name", ["a.png", "a.tif"])
def test_transparent_pixels_lie_over_black(tmp_path: Path, name: str) -> None:
    pixels = noise(4)
    save(place(tmp_path, name), pixels)
    np.testing.assert_allclose(
        decode(tmp_path)[..., :3], pixels[..., :3] * (pixels[..., 3:] / 255), atol=0.51
    )


def test_orientation_tags_are_not_applied(tmp_path: Path) -> None:
    path = place(tmp_path, "a.jpg")
    save(path, noise(3))
    upright = decode(tmp_path)
    tags = Image.Exif()
    tags[0x0112] = 6
    save(path, noise(3), exif=tags)
    np.testing.assert_array_equal(decode(tmp_path), upright)


def test_shrinking_averages_squares_and_widens_the_mask(tmp_path: Path) -> None:
    save(place(tmp_path, "a.png"), noise(3))
    save(tmp_path / "masks/a.png", noise() > 10)
    found = decode(tmp_path, "--masks", tmp_path / "masks", shrink=4)
    np.testing.assert_allclose(found[..., :3], noise(3)[:28].reshape(7, 4, 10, 4, 3).mean((1, 3)), atol=0.51)
    np.testing.assert_array_equal(found[..., 3] > 0, (noise() > 10)[:28].reshape(7, 4, 10, 4).all((1, 3)))


@pytest.mark.parametrize("name", ["day/a.jpg.png", "day/a.png", "day/a.jpg", "day/a.tif"])
def test_masks_go_by_any_usual_name(tmp_path: Path, name: str) -> None:
    save(place(tmp_path, "day/a.jpg"), noise(3))
    keeps = np.add.outer(np.arange(HEIGHT), np.arange(WIDTH)) > 30
    save(tmp_path / "masks" / name, keeps.astype(np.uint8) * (255 if name.endswith("jpg") else 1))
    np.testing.assert_array_equal(decode(tmp_path, "--masks", tmp_path / "masks")[..., 3], 255 * keeps)


def test_masks_that_do_not_fit_are_refused(tmp_path: Path) -> None:
    save(place(tmp_path, "a.png"), noise(3))
    save(tmp_path / "masks/other.png", noise())
    assert "no mask for any view" in probe_refusal(tmp_path, "--masks", tmp_path / "masks")
    save(tmp_path / "masks/a.png", noise()[1:])
    assert "masks/a.png is 40 by 29" in probe_refusal(tmp_path, "--masks", tmp_path / "masks")


def test_a_size_unlike_the_camera_is_refused(tmp_path: Path) -> None:
    path = place(tmp_path, "a.png")
    save(path, noise(3)[::2, ::2])
    assert "a.png is 20 by 15 pixels, but its camera is 40 by 30" in probe_refusal(tmp_path)
    save(path, noise(3).swapaxes(0, 1))
    assert "rotated" in probe_refusal(tmp_path)


@pytest.mark.parametrize("name", ["a.png", "a.jpg", "a.tif"])
@pytest.mark.parametrize("kept", [0, 0.01, 0.5, 0.9])
def test_an_image_cut_short_is_refused(tmp_path: Path, name: str, kept: float) -> None:
    path = place(tmp_path, name)
    save(path, noise(3))
    path.write_bytes(path.read_bytes()[: int(kept * path.stat().st_size)])
    assert str(path) in probe_refusal(tmp_path, "--photos", tmp_path / "out")


def test_other_kinds_of_picture_are_refused(tmp_path: Path) -> None:
    path = place(tmp_path, "a.jpg")
    Image.fromarray(noise(3)).convert("CMYK").save(path)
    assert "CMYK" in probe_refusal(tmp_path)
    save(path, noise(3), format="BMP")
    assert "not a PNG, JPEG or TIFF" in probe_refusal(tmp_path)
