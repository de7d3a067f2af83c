"""Times the kernels of shoal image on a GPU, beside CuPy, PyTorch and OpenCV.

    tests/bench/image_kernels.py FOLDER

FOLDER takes 3 GB. shoal's time is the device_seconds of a whole command, and a peer's is that of a call on
data that is on the device already. Each is a median, and shoal's results are compared with a peer's.
"""

import json
import os
import subprocess
import sys
import time
from collections.abc import Callable
from functools import partial
from pathlib import Path
from typing import Any

import cupy
import cv2
import numpy as np
import torch
from cupyx.scipy import ndimage
from skimage import data

PROGRAM = os.environ.get("SHOAL", str(Path(__file__).resolve().parents[2] / "build/shoal"))
SIDE, REPEATS = 16384, 3


def time_shoal(*words: str) -> tuple[float, dict[str, Any]]:
    command = [PROGRAM, "image", *words, "--device", "gpu", "--force", "--json"]
    summaries = [json.loads(subprocess.check_output(command)) for _ in range(REPEATS)]
    return 1e3 * float(np.median([summary["device_seconds"] for summary in summaries])), summaries[0]


def time_peer(call: Callable[[], Any]) -> tuple[float, Any]:
    times = []
    for _ in range(1 + REPEATS):
        torch.cuda.synchronize()
        start = time.perf_counter()
        result = call()
        torch.cuda.synchronize()
        times.append(time.perf_counter() - start)
    return 1e3 * float(np.median(times[1:])), result


def compare(step: str, peers: dict[str, Callable[[], Any]]) -> None:
    timed = {name: time_peer(call) for name, call in peers.items()}
    own, summary = time_shoal("in.npy", step, "-o", "out.npy")
    expected = cupy.asarray(next(iter(timed.values()))[1]).squeeze()
    error = float(abs(cupy.asarray(np.load("out.npy")) - expected).max() / abs(expected).max())
    others = ", ".join(f"{name} {milliseconds:.2f}" for name, (milliseconds, _) in timed.items())
    whole = summary["seconds"]
    print(f"{step}: {own:.3f} ms; {others}; relative error {error:.1e}; in all {whole:.2f} s", flush=True)


def main() -> None:
    os.chdir(sys.argv[1])
    torch.backends.cudnn.allow_tf32 = False
    image = cupy.random.default_rng(0).random((SIDE, SIDE), dtype=cupy.float32)
    tensor = torch.as_tensor(image, device="cuda")[None, None]
    np.save("in.npy", image.get())
    for side in (5, 15):
        weights = np.random.default_rng(side).normal(size=(side, side)).astype(np.float32)
        np.save(f"{side}.npy", weights)
        flipped = torch.as_tensor(weights[::-1, ::-1].copy(), device="cuda")[None, None]
        compare(
            f"convolve={side}.npy",
            {
                "CuPy": partial(ndimage.convolve, image, cupy.asarray(weights), mode="constant"),
                "PyTorch": partial(torch.nn.functional.conv2d, tensor, flipped, padding="same"),
            },
        )
    compare("gaussian=2", {"CuPy": partial(ndimage.gaussian_filter, image, 2)})
    compare("downsample=2", {"PyTorch": partial(torch.nn.functional.avg_pool2d, tensor, 2)})

    mosaic = np.tile(data.camera(), (16, 16))
    np.save("mosaic.npy", mosaic)
    own, summary = time_shoal("mosaic.npy", "fast=20", "-o", "corners.csv")
    peer, found = time_peer(partial(cv2.FastFeatureDetector_create(20).detect, mosaic))
    print(f"fast=20: {own:.3f} ms, {summary['corners']} corners; OpenCV {peer:.0f}, {len(found)} corners")
    print(summary["device"])


if __name__ == "__main__":
    main()
