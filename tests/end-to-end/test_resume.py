"""Running the same command again continues it, and nothing finished is ever lost."""

import signal
from pathlib import Path

import pytest
from beams import DEMO_RING, WIDE_BEAM, track
from harness import Columns, assert_same_bits, kill_all, read_group, refusal, shoal, start, wait_for

BEAM = ["--gaussian", 2000, *WIDE_BEAM]
TURNS = 4000
ENDLESS = 10**9


def job(output: Path, turns: int = TURNS) -> list[object]:
    return ["track", DEMO_RING, *BEAM, "--turns", turns, "-o", output, "--json"]


def states(output: Path) -> list[Path]:
    return sorted(output.parent.glob(f"{output.name}.partial/state-*.h5"))


def assert_finishes_alike(output: Path, ranks: int) -> None:
    """Takes an interrupted run a little further, and compares it with one that was never stopped."""
    step = shoal("info", output, "--json").summary["step"]
    assert shoal(*job(output, step + 50), ranks=ranks).summary["resumed_from"] == step > 0
    assert list(output.parent.iterdir()) == [output]
    whole = track(DEMO_RING, output.with_name("whole.h5"), step + 50, *BEAM)
    assert_same_bits(read_group(output, "particles"), whole)


@pytest.fixture(scope="module")
def whole(tmp_path_factory: pytest.TempPathFactory) -> Columns:
    return track(DEMO_RING, tmp_path_factory.mktemp("whole") / "run.h5", TURNS, *BEAM)


@pytest.mark.parametrize(("before", "after"), [(1, 3), (3, 2)])
def test_a_killed_run_resumes_on_other_ranks(before: int, after: int, tmp_path: Path) -> None:
    output = tmp_path / "run.h5"
    process = start(*job(output, ENDLESS), "--checkpoint-every", "0.01s", ranks=before)
    wait_for(tmp_path, "*.partial/state-*[1-9][0-9][0-9].h5", process)
    kill_all(process)
    assert not output.exists()
    assert_finishes_alike(output, after)


@pytest.mark.parametrize(
    ("request_", "ranks"), [(signal.SIGTERM, 1), (signal.SIGUSR1, 1), (signal.SIGUSR2, 2)]
)
def test_a_signal_stops_at_a_checkpoint(request_: int, ranks: int, tmp_path: Path) -> None:
    output = tmp_path / "run.h5"
    process = start(*job(output, ENDLESS), ranks=ranks)
    wait_for(tmp_path, "*.partial", process)
    process.send_signal(request_)
    assert process.wait() == 75
    assert_finishes_alike(output, 1)


def test_max_time_stops_and_each_rerun_gains(whole: Columns, tmp_path: Path) -> None:
    output = tmp_path / "run.h5"
    for step in range(3):
        summary = shoal(*job(output), "--max-time", 0, code=75).summary
        assert (summary["resumed_from"], summary["turns"], summary["complete"]) == (step, step + 1, False)
    assert len(states(output)) == 2
    assert "unfinished" in shoal("export", output, "-o", tmp_path / "now.csv").stderr
    shoal(*job(output))
    assert_same_bits(read_group(output, "particles"), whole)


def test_a_finished_run_goes_on_with_more_turns(whole: Columns, tmp_path: Path) -> None:
    output = tmp_path / "run.h5"
    shoal(*job(output, 777), ranks=2)
    assert shoal(*job(output), ranks=3).summary["resumed_from"] == 777
    assert_same_bits(read_group(output, "particles"), whole)
    written = output.stat().st_mtime_ns
    assert "complete already" in shoal(*job(output)).stderr
    assert output.stat().st_mtime_ns == written


def test_a_damaged_checkpoint_falls_back_to_the_one_before(whole: Columns, tmp_path: Path) -> None:
    output = tmp_path / "run.h5"
    for _ in range(2):
        shoal(*job(output), "--max-time", 0, code=75)
    damaged = bytearray(states(output)[-1].read_bytes())
    damaged[len(damaged) // 2] ^= 1
    states(output)[-1].write_bytes(damaged)
    outcome = shoal(*job(output), ranks=2)
    assert "falling back" in outcome.stderr
    assert outcome.summary["resumed_from"] == 1
    assert_same_bits(read_group(output, "particles"), whole)


def test_another_job_needs_force(tmp_path: Path) -> None:
    output = tmp_path / "run.h5"
    shoal(*job(output, 10))
    result = output.read_bytes()
    assert "--force" in refusal(*job(output, 10), "--seed", 1, ranks=2)
    assert "--force" in refusal(*job(output, 5))
    assert output.read_bytes() == result
    shoal(*job(output), "--seed", 1, "--force", "--max-time", 0, code=75)
    assert output.read_bytes() == result
    assert "another job" in refusal(*job(output, 10))
    assert shoal(*job(output, 10), "--seed", 1, "--force").summary["resumed_from"] == 1


def test_two_jobs_cannot_share_an_output(tmp_path: Path) -> None:
    output = tmp_path / "run.h5"
    process = start(*job(output, ENDLESS), "--checkpoint-every", "0.01s")
    try:
        wait_for(tmp_path, "*.partial/state-*.h5", process)
        assert "another" in refusal(*job(output), "--force")
    finally:
        kill_all(process)


def test_a_run_is_not_written_under_the_name_of_a_table(tmp_path: Path) -> None:
    assert "shoal export" in refusal(*job(tmp_path / "run.csv"))
    assert not any(tmp_path.iterdir())
