"""Times `shoal array` beside its peers, on the same inputs, and compares their results.

gpu:   kernels alone, in ms, beside PyTorch and CuPy, on 16384 x 16384 float32 unless --side says otherwise.
files: whole commands, file to file, in seconds, beside a Python process that uses NumPy or SciPy.
"""

import argparse
import json
import statistics
import subprocess
import sys
import tempfile
import time
import warnings
from collections.abc import Callable
from pathlib import Path
from typing import Any

import numpy as np

ROOT = Path(__file__).resolve().parents[2]
ENTRIES_A_ROW, DENSE_COLUMNS = 32, 64


class Bench:
    def __init__(self, options: argparse.Namespace, folder: Path) -> None:
        self.options, self.folder = options, folder

    def shoal(self, words: str, output: str = "out.npy") -> dict[str, Any]:
        command = [self.options.shoal, "array", *words.split(), "-o", output, "--force", "--json"]
        summary: dict[str, Any] = json.loads(subprocess.check_output(command, cwd=self.folder))
        return summary

    def save(self, name: str, values: Any) -> None:
        np.save(self.folder / name, values)

    def make_sparse(self, rows: int) -> None:
        """As a.h5:/A and as three .npy files. shoal writes them, so that this needs no h5py."""
        self.save("lengths.npy", np.full(rows + 1, ENTRIES_A_ROW))
        draw = f"random --shape {rows * ENTRIES_A_ROW}"
        for name, words in (
            ("indptr", "scan lengths.npy --exclusive --dtype int32"),
            ("indices", f"{draw} --range 0,{rows} --dtype int32"),
            ("data", f"{draw} --seed 1 --dtype float32"),
        ):
            self.shoal(words, f"a.h5:/A/{name}")
            self.shoal(words, f"{name}.npy")

    def wants(self, name: str) -> bool:
        return any(word in name for word in self.options.only or [""])


def time_on_gpu(peer: Callable[[], Any]) -> float:
    import torch

    times = []
    for _ in range(7):
        start, end = (torch.cuda.Event(enable_timing=True) for _ in range(2))
        start.record()
        peer()
        end.record()
        end.synchronize()
        times.append(start.elapsed_time(end))
    return float(statistics.median(times[2:]))


def run_gpu(bench: Bench) -> None:
    import cupy
    import torch

    warnings.filterwarnings("ignore", "Sparse")
    side = bench.options.side or 16384
    rows = side * side // 256
    x, w = torch.rand(side, side, device="cuda"), torch.rand(side, side, device="cuda")
    counts = torch.randint(0, 7, (side * side,), device="cuda", dtype=torch.int32)
    scattered = torch.rand(side, device="cuda") * (side - 1)
    b = torch.rand(rows, DENSE_COLUMNS, device="cuda")
    tensors = {
        "x": x,
        "w": w,
        "counts": counts,
        "scattered": scattered,
        "rising": scattered.sort()[0],
        "b": b,
    }
    for name, tensor in tensors.items():
        bench.save(name, tensor.cpu().numpy())
    cupy_x, cupy_w, cupy_counts = (cupy.asarray(each) for each in (x, w, counts))

    def interpolate(places: Any) -> Any:
        below = places.long().clamp(max=side - 2)
        return torch.lerp(x[:, below], x[:, below + 1], places - below)

    def compare(name: str, words: str, **peers: Callable[[], Any]) -> None:
        if not bench.wants(name):
            return
        own = statistics.median(
            1e3 * bench.shoal(words)["device_seconds"] for _ in range(bench.options.repeats)
        )
        found = torch.as_tensor(np.load(bench.folder / "out.npy"), device="cuda").flatten().double()
        expected = peers["PyTorch"]().flatten().double()
        error = float((found - expected).abs().max() / expected.abs().max())
        times = "".join(f"  {peer} {time_on_gpu(call):.3f}" for peer, call in peers.items())
        print(f"{name:28} shoal {own:.3f}{times}  (differs by {error:.0e})", flush=True)

    compare(
        "histogram",
        "histogram x.npy --bins 256 --range 0,1",
        PyTorch=lambda: torch.histc(x, 256, 0, 1),
        CuPy=lambda: cupy.histogram(cupy_x, 256, (0, 1)),
    )
    compare(
        "scan, int32",
        "scan counts.npy --dtype int32",
        PyTorch=lambda: torch.cumsum(counts, 0, dtype=torch.int32),
        CuPy=lambda: cupy.cumsum(cupy_counts, dtype="int32"),
    )
    compare(
        "weighted mean of rows",
        "mean x.npy --weights w.npy --axis 1",
        PyTorch=lambda: (x * w).sum(1) / w.sum(1),
        CuPy=lambda: cupy.average(cupy_x, 1, cupy_w),
    )
    compare(
        "interp, scattered", "interp x.npy scattered.npy --axis 1", PyTorch=lambda: interpolate(scattered)
    )
    compare(
        "interp, rising", "interp x.npy rising.npy --axis 1", PyTorch=lambda: interpolate(tensors["rising"])
    )
    if bench.wants("spmm"):
        bench.make_sparse(rows)
        parts = [
            torch.as_tensor(np.load(bench.folder / f"{name}.npy")) for name in ("indptr", "indices", "data")
        ]
        a = torch.sparse_csr_tensor(*parts, (rows, rows)).cuda()
        compare("spmm", "spmm a.h5:/A b.npy", PyTorch=lambda: a @ b)  # by cuSPARSE


SPARSE = "import scipy.sparse as sp; a = sp.csr_matrix(tuple(load(n) for n in ('data', 'indices', 'indptr')))"
COMMANDS = {
    "mean x.npy --axis 0": "out = load('x').mean(0, keepdims=True)",
    "mean x.npy --axis 1": "out = load('x').mean(1, keepdims=True)",
    "mean x.npy --axis 1 --weights w.npy": "out = np.average(load('x'), 1, load('w'))",
    "mean points.npy --axis 0": "out = load('points').mean(0, keepdims=True)",
    "mean points.npy --axis 1": "out = load('points').mean(1, keepdims=True)",
    "mean fortran.npy --axis 1": "out = load('fortran').mean(1, keepdims=True)",
    "scan counts.npy": "out = np.cumsum(load('counts'))",
    "scan x.npy --axis 0": "out = np.cumsum(load('x'), 0)",
    "scan x.npy --axis 1": "out = np.cumsum(load('x'), 1)",
    "histogram x.npy": "out = np.histogram(load('x'), 256)[0]",
    "interp x.npy places.npy --axis 0": "x, p = load('x'), load('places'); i = p.astype(int); "
    "f = (p - i).astype('f')[:, None]; out = (1 - f) * x[i] + f * x[i + 1]",
    "interp x.npy places.npy --axis 1": "x, p = load('x'), load('places'); i = p.astype(int); "
    "f = (p - i).astype('f'); out = (1 - f) * x.take(i, 1) + f * x.take(i + 1, 1)",
    "spmm a.h5:/A b.npy": f"{SPARSE}; b = load('b'); out = a @ b[: a.shape[1]]",
    "spmm text.mtx narrow.npy": "import scipy.io; out = scipy.io.mmread('text.mtx').tocsr() @ load('narrow')",
    "swap-blocks x.npy w.npy --block 64": "out, w = load('x'), load('w')\n"
    "for k in range(0, len(w) - 63, 64): out[k : k + 64, k : k + 64] = w[k : k + 64, k : k + 64]",
    "random --shape POINTS,3": "out = np.random.default_rng(0).random((POINTS, 3))",
    "random --shape POINTS,3 --gaussian": "out = np.random.default_rng(0).standard_normal((POINTS, 3))",
}


def run_files(bench: Bench) -> None:
    def best_time(run: Callable[[], object]) -> float:
        times = []
        for _ in range(1 + bench.options.repeats):  # the first fills the caches
            (bench.folder / "out.npy").unlink(missing_ok=True)
            start = time.perf_counter()
            run()
            times.append(time.perf_counter() - start)
        return min(times[1:])

    def compare(words: str, code: str) -> None:
        script = (
            f"import numpy as np\nload = lambda name: np.load(name + '.npy')\n{code}\nnp.save('out.npy', out)"
        )
        own = best_time(lambda: bench.shoal(words))
        peer = best_time(lambda: subprocess.check_call([sys.executable, "-c", script], cwd=bench.folder))
        print(f"{words:44} shoal {own:6.3f}  peer {peer:6.3f}  {peer / own:5.1f} times as fast", flush=True)

    for side in [bench.options.side] if bench.options.side else [300, 12000]:
        random, points = np.random.default_rng(0), side * side // 3
        for name, shape in (("x", (side, side)), ("w", (side, side)), ("points", (points, 3))):
            bench.save(name, random.random(shape, np.float32))
        bench.save("fortran", random.random((side, side), np.float32).T)
        bench.save("counts", random.integers(7, size=side * side, dtype=np.int32))
        bench.save("places", random.random(side, np.float32) * (side - 1.01))
        bench.save("b", random.random((side * side // 256, DENSE_COLUMNS), np.float32))
        bench.make_sparse(side * side // 256)
        rows = side * side // 1440
        bench.save("narrow", random.random((rows, 8)))
        entries = np.column_stack([random.integers(1, rows + 1, (20 * rows, 2)), random.random(20 * rows)])
        header = f"%%MatrixMarket matrix coordinate real general\n{rows} {rows} {len(entries)}"
        np.savetxt(bench.folder / "text.mtx", entries, "%d %d %.16e", header=header, comments="")
        print(f"{side} x {side} values")
        for words, code in COMMANDS.items():
            if bench.wants(words):
                compare(words.replace("POINTS", str(points)), code.replace("POINTS", str(points)))


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawTextHelpFormatter)
    parser.add_argument("mode", choices=["gpu", "files"])
    parser.add_argument("--shoal", default=ROOT / "build/shoal")
    parser.add_argument("--side", type=int, help="of the square arrays")
    parser.add_argument("--repeats", type=int, default=3)
    parser.add_argument("--only", nargs="+", help="words in the names of the rows to run")
    parser.add_argument("--folder", help="where the files go, some GB of them")
    options = parser.parse_args()
    with tempfile.TemporaryDirectory(dir=options.folder) as folder:
        (run_gpu if options.mode == "gpu" else run_files)(Bench(options, Path(folder)))


if __name__ == "__main__":
    main()
