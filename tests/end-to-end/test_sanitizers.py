"""The commands, and the parsers on hostile input, under AddressSanitizer and UBSan."""

import subprocess
from pathlib import Path

import pytest
from fuzz_seeds import SEEDS
from harness import ENVIRONMENT, PROGRAM, ROOT, command
from tiers import full_only, tiered
from workloads import WORKLOADS, Workload, each

CHECKED = ROOT / "build/checked"
SANITIZING = ENVIRONMENT | {
    "LD_PRELOAD": str(Path(PROGRAM).with_name("libfaults.so")),
    "ASAN_OPTIONS": "exitcode=66:allocator_may_return_null=1",
    "LSAN_OPTIONS": f"suppressions={ROOT}/tests/checkers/leaks.txt:print_suppressions=0",
    "UBSAN_OPTIONS": "exitcode=66:print_stacktrace=1",
}


def run(*words: object, **variables: object) -> str:
    env = SANITIZING | {name: str(value) for name, value in variables.items()}
    done = subprocess.run(
        [*map(str, words)],
        env=env,
        stdout=subprocess.PIPE,
        stderr=subprocess.STDOUT,
        text=True,
        errors="replace",
    )
    assert done.returncode == 0, done.stdout[-8000:]
    return done.stdout


@pytest.fixture(scope="module", autouse=True)
def checked_build() -> None:
    run(ROOT / "tests/checkers/build", "shoal", "fuzz")


@each(WORKLOADS, "track", "localize", "image")
def test_a_job(workload: Workload, tmp_path: Path) -> None:
    output = tmp_path / f"result{workload.suffix}"
    run(*command(ranks=2)[:-1], CHECKED / "shoal", *workload.make(tmp_path, 1).words, "-o", output)
    assert workload.read(output)


@full_only
def test_the_quick_suite() -> None:
    run(ROOT / "tests/checkers/build")
    others = "sanitizers|oclgrind|slurm|hosts|package"
    assert "100% tests passed" in run(
        "ctest", "--test-dir", CHECKED, "--output-on-failure", "-E", others, SHOAL_TEST_FULL=0
    )


@pytest.mark.parametrize("target", SEEDS)
def test_fuzzing(target: str, tmp_path: Path) -> None:
    """What fails is kept beside the corpus, and the log says how to run it again."""
    corpus, folder = tmp_path / "corpus", tmp_path / "files"
    corpus.mkdir()
    folder.mkdir()
    for number, files in enumerate(SEEDS[target](folder)):
        (corpus / str(number)).write_bytes(b"\n====\n".join(files))
    effort = tiered("-runs=2000", "-max_total_time=120")
    limits = ["-timeout=20", "-malloc_limit_mb=2048", "-max_len=16384", f"-artifact_prefix={tmp_path}/"]
    log = run(
        CHECKED / "fuzz",
        corpus,
        "-seed=1",
        effort,
        *limits,
        SHOAL_FUZZ_TARGET=target,
        SHOAL_FUZZ_FOLDER=folder,
    )
    assert "accepted" in log
    print(*(line for line in log.splitlines() if line.startswith("Done")))
