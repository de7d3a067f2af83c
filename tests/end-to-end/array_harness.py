"""Runs `shoal array` with arrays in place of file names."""

from pathlib import Path
from typing import Any

import numpy as np
from harness import shoal
from numpy.typing import NDArray


def array_words(folder: Path, *words: object) -> list[object]:
    saved = list(words)
    for index, word in enumerate(words):
        if isinstance(word, np.ndarray):
            saved[index] = path = folder / f"in{index}.npy"
            np.save(path, word)
    return ["array", *saved, "-o", folder / "out.npy", "--force"]


def compute(folder: Path, *words: object, ranks: int = 1) -> NDArray[Any]:
    shoal(*array_words(folder, *words), ranks=ranks)
    result: NDArray[Any] = np.load(folder / "out.npy")
    return result
