"""The batch scripts, as they are, under SLURM's own daemons."""

import os
import shutil
import signal
from collections.abc import Iterator
from contextlib import suppress
from pathlib import Path

import pytest
from harness import ROOT, assert_same_bits, shoal
from namespaces import eventually, process_status
from slurm import Slurm, cluster
from tiers import full_only, in_full, needs_namespaces
from workloads import WORKLOADS, Job, read_datasets

pytestmark = [
    needs_namespaces,
    pytest.mark.skipif(not shutil.which("slurmctld"), reason="needs SLURM, which tests/run --full installs"),
]

JOBS = ROOT / "jobs"
TRACK = WORKLOADS["track"]
# The other scripts are named after their workloads.
OWN_TESTS = {"aperture", "sweep"}
SCRIPTS = sorted({script.stem for script in JOBS.glob("*.sbatch")} - OWN_TESTS)
ENDLESS = 10**5


@pytest.fixture
def slurm(tmp_path_factory: pytest.TempPathFactory) -> Iterator[Slurm]:
    with cluster(tmp_path_factory.mktemp("slurm")) as running:
        yield running


def await_ranks(slurm: Slurm, *outputs: Path) -> list[int]:
    eventually(lambda: all(output.with_name(f"{output.name}.partial").exists() for output in outputs))
    return slurm.node.ranks()


def environment_of(rank: int) -> dict[str, str]:
    entries = Path(f"/proc/{rank}/environ").read_text().split("\0")
    return dict(entry.split("=", 1) for entry in entries if "=" in entry)


def is_waiting_for_warning(rank: int) -> bool:
    try:
        status = process_status(rank)
    except OSError:
        return False
    return "stopped" in status["State"] and not int(status["ShdPnd"], 16) >> (signal.SIGUSR2 - 1) & 1


def send(ranks: list[int], request: int) -> None:
    for rank in ranks:
        with suppress(ProcessLookupError):
            os.kill(rank, request)


def run_out_of_time(slurm: Slurm, job: str, ranks: list[int]) -> None:
    """SLURM looks at the clock twice a minute. The ranks are held still until it has warned them."""
    send(ranks, signal.SIGSTOP)
    eventually(lambda: all(map(is_waiting_for_warning, ranks)))
    slurm.limit(job, minutes=3)
    eventually(lambda: not any(map(is_waiting_for_warning, ranks)), 90)
    slurm.limit(job, minutes=60)
    send(ranks, signal.SIGCONT)


def assert_ended(record: dict[str, str], state: str, restarts: int) -> str:
    log = Path(record["StdOut"]).read_text()
    assert (record["JobState"], record["Restarts"]) == (state, str(restarts)), log
    return log


def finish_after_a_warning(slurm: Slurm, script: str, words: list[object], output: Path) -> None:
    job = slurm.submit(JOBS / f"{script}.sbatch", *words, folder=output.parent)
    ranks = await_ranks(slurm, output)
    send(ranks, signal.SIGSTOP)
    gpus = [environment_of(rank)["CUDA_VISIBLE_DEVICES"] for rank in ranks]
    assert sorted(gpus) == ["0", "1"]
    run_out_of_time(slurm, job, ranks)
    log = assert_ended(slurm.await_end(job), "COMPLETED", restarts=1)
    assert "stopped by a signal" in log and "resuming from" in log
    assert not list(output.parent.glob("*.partial"))


@pytest.mark.parametrize("name", [name if name == "track" else in_full(name) for name in SCRIPTS])
def test_a_warned_job_requeues_itself_and_finishes(name: str, slurm: Slurm, tmp_path: Path) -> None:
    workload = WORKLOADS[name]
    job, output = workload.make(tmp_path, 1), tmp_path / f"run{workload.suffix}"
    finish_after_a_warning(slurm, name, [*job.words[1:], "-o", output], output)
    workload.assert_same(output, workload.run(job, tmp_path / "whole", ranks=2), same_ranks=True)


@full_only
def test_the_aperture_scan(slurm: Slurm, tmp_path: Path) -> None:
    lines = [shutil.copy(JOBS / "demo-ring.json", tmp_path / f"seed{seed}.json") for seed in (1, 2)]
    words: list[object] = [*lines, "--emittance", "1e-5,1e-5", "--turns", 2000]
    finish_after_a_warning(slurm, "aperture", words, tmp_path / "aperture.h5")
    shoal("track", *words, "--grid", "180x11", "--radius", "2,20", "-o", tmp_path / "whole.h5")
    assert_same_bits(read_datasets(tmp_path / "aperture.h5"), read_datasets(tmp_path / "whole.h5"))


@full_only
def test_an_array_requeues_only_the_task_that_was_warned(slurm: Slurm, tmp_path: Path) -> None:
    def sweep(seed: object) -> Job:
        beam = ["--gaussian", 2000, "--sigma", "8e-3,5e-4,3e-3,5e-4,0.5,1e-3", "--seed", seed]
        return Job(["track", JOBS / "demo-ring.json", *beam, "--turns", 20000], [])

    words = [*sweep("%a").words, "-o", "run%a.h5"]
    array = slurm.submit(JOBS / "sweep.sbatch", *words, folder=tmp_path, options=("--array=1-3",))
    outputs = {task: tmp_path / f"run{task}.h5" for task in (1, 2, 3)}
    ranks = await_ranks(slurm, *outputs.values())
    send(ranks, signal.SIGSTOP)
    [last] = [rank for rank in ranks if environment_of(rank)["SLURM_ARRAY_TASK_ID"] == "3"]
    run_out_of_time(slurm, f"{array}_3", [last])
    eventually(lambda: slurm.show(f"{array}_3")["Restarts"] == "1")
    send(ranks, signal.SIGCONT)
    for task, output in outputs.items():
        assert_ended(slurm.await_end(f"{array}_{task}"), "COMPLETED", restarts=int(task == 3))
        TRACK.assert_same(output, TRACK.run(sweep(task), tmp_path / f"whole{task}"))


def submit_endless(slurm: Slurm, output: Path) -> tuple[str, list[int]]:
    words = TRACK.make(output.parent, ENDLESS).words[1:]
    job = slurm.submit(JOBS / "track.sbatch", *words, "-o", output, folder=output.parent)
    return job, await_ranks(slurm, output)


@full_only
def test_a_preempted_job_resumes_and_a_cancelled_one_stays_away(slurm: Slurm, tmp_path: Path) -> None:
    output = tmp_path / "run.h5"
    job, _ = submit_endless(slurm, output)
    slurm.node.run("scontrol", "requeue", job)
    eventually(lambda: "resuming from" in (tmp_path / f"slurm-{job}.out").read_text())
    preempted_at = shoal("info", output, "--json").summary["step"]
    slurm.node.run("scancel", job)
    assert_ended(slurm.await_end(job), "CANCELLED", restarts=1)
    assert shoal("info", output, "--json").summary["step"] > preempted_at > 0


@full_only
def test_a_dead_rank_ends_the_job(slurm: Slurm, tmp_path: Path) -> None:
    job, ranks = submit_endless(slurm, tmp_path / "run.h5")
    send(ranks[1:], signal.SIGKILL)
    assert_ended(slurm.await_end(job), "FAILED", restarts=0)


@full_only
def test_bad_input_is_not_requeued(slurm: Slurm, tmp_path: Path) -> None:
    words = TRACK.make(tmp_path, 1).words[2:]
    job = slurm.submit(JOBS / "track.sbatch", "absent.json", *words, "-o", "run.h5", folder=tmp_path)
    record = slurm.await_end(job)
    assert "absent.json" in assert_ended(record, "FAILED", restarts=0)
    assert record["ExitCode"] == "2:0"
