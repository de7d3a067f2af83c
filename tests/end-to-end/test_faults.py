"""Whatever goes wrong, a long command neither hangs, nor gives a wrong result, nor loses a checkpoint."""

import os
import random
import re
import shutil
import signal
import subprocess
from dataclasses import dataclass, field
from pathlib import Path

import numpy as np
import pytest
from harness import ENVIRONMENT, PROGRAM, command, kill_all, refusal, shoal, start, wait_for
from meshes import mottle
from PIL import Image
from tiers import tiered
from workloads import RESUMABLE, Job, Workload, each

PATIENCE = 300  # seconds, after which a run counts as hung
OFTEN = ["--checkpoint-every", "0.02s"]


@dataclass
class Trial:
    """A job, its results when nothing goes wrong, and an output in a folder of its own."""

    workload: Workload
    job: Job
    folder: Path
    chance: random.Random = field(default_factory=lambda: random.Random(1))
    seconds: float = 0

    @property
    def output(self) -> Path:
        return self.folder / f"work/result{self.workload.suffix}"

    @property
    def words(self) -> list[object]:
        return [*self.job.words, "-o", self.output, "--json"]

    def clear(self) -> None:
        shutil.rmtree(self.output.parent, ignore_errors=True)
        self.output.parent.mkdir()

    def states(self) -> list[Path]:
        return sorted(self.output.parent.glob("*.partial/state-*.h5"))

    def saved_step(self) -> int:
        return max((int(state.stem.split("-")[1]) for state in self.states()), default=0)

    def expected(self, ranks: int) -> Path:
        ranks = 1 if self.workload.has_same_bits_on_any_ranks else ranks
        stem = self.folder / f"expected-{ranks}"
        if not stem.with_suffix(self.workload.suffix).exists():
            self.seconds = shoal(
                *self.job.words, "-o", stem.with_suffix(self.workload.suffix), "--json", ranks=ranks
            ).summary["seconds"]
        return stem.with_suffix(self.workload.suffix)

    def stop_twice(self, ranks: int) -> None:
        self.clear()
        for _ in range(2):
            shoal(*self.words, "--max-time", 0, ranks=ranks, code=75)

    def assert_right(self, ranks: int) -> None:
        self.workload.assert_same(self.output, self.expected(ranks), same_ranks=True)

    def assert_finishes(self, ranks: int, step: int | None = None, *options: str) -> str:
        """From the last checkpoint, or from this step, and leaving nothing else. Returns the messages."""
        wanted = self.saved_step() if step is None else step
        outcome = shoal(*self.words, *options, ranks=ranks)
        assert outcome.summary["resumed_from"] >= wanted
        assert list(self.output.parent.iterdir()) == [self.output]
        self.assert_right(ranks)
        return outcome.stderr

    def fault(self, event: str, rank: int, nth: int) -> dict[str, str]:
        return {
            "LD_PRELOAD": str(Path(PROGRAM).with_name("libfaults.so")),
            "SHOAL_FAULT": f"{event} {rank} {nth}",
            "SHOAL_FAULT_FOLDER": str(self.output.parent),
            "SHOAL_FAULT_COUNT": str(self.folder / "count"),
        }

    def count(self, event: str, rank: int, ranks: int, *options: object, code: int = 0) -> int:
        """How many such events a rank meets in a fresh run."""
        self.clear()
        shoal(*self.words, *options, ranks=ranks, code=code, env=self.fault(event, rank, 0))
        self.clear()
        return int((self.folder / "count").read_text())


@pytest.fixture
def trial(workload: Workload, tmp_path: Path) -> Trial:
    (tmp_path / "inputs").mkdir()
    made = Trial(workload, workload.make(tmp_path / "inputs", 1), tmp_path)
    made.clear()
    return made


def run_until_killed(
    trial: Trial, ranks: int, options: list[str], seconds: float, env: dict[str, str]
) -> bool:
    """False if it finished first."""
    with (trial.folder / "messages").open("w+") as messages:
        process = subprocess.Popen(
            command(*trial.words, *options, ranks=ranks),
            env=ENVIRONMENT | env,
            stdout=subprocess.DEVNULL,
            stderr=messages,
            start_new_session=True,
        )
        try:
            code = process.wait(seconds)
        except subprocess.TimeoutExpired:
            code = -signal.SIGKILL
            assert seconds < PATIENCE, "it hung"
        finally:
            kill_all(process)
        messages.seek(0)
        said = messages.read()
    assert code in (0, -signal.SIGKILL, 128 + signal.SIGKILL) and "falling back" not in said, said
    return code != 0


@each(RESUMABLE, "track", "localize", "image")
def test_kills(trial: Trial) -> None:
    """A third come at any time, a third while a checkpoint is written, and a third while the result is."""
    chance, kills = trial.chance, 0
    for_checkpoint, for_result = (
        trial.count("change", 0, 1, "--max-time", 0, code=75),
        trial.count("change", 0, 1),
    )
    ranks = 1
    while kills < tiered(3, 200):
        trial.expected(ranks)
        step, seconds, options, env = trial.saved_step(), float(PATIENCE), OFTEN, {}
        if kills % 3 == 0:
            seconds = chance.uniform(0, min(trial.seconds, 2))
        elif kills % 3 == 1:
            env = trial.fault("change", chance.randrange(ranks), chance.randint(1, 3 * for_checkpoint))
        else:  # renaming and tidying up are the last few changes
            first = chance.choice([1, max(1, for_result - 8)])
            options, env = [], trial.fault("change", 0, chance.randint(first, for_result))
        was_killed = run_until_killed(trial, ranks, options, seconds, env)
        kills += was_killed
        if not trial.output.exists():
            assert was_killed and trial.saved_step() >= step
            ranks = chance.randint(1, 3) if trial.workload.has_same_bits_on_any_ranks else ranks
            continue
        trial.assert_right(ranks)
        if list(trial.output.parent.iterdir()) != [trial.output]:
            assert was_killed
            # Without a checkpoint, nothing says that a picture is this job's.
            needs_force = trial.output.suffix != ".h5" and not trial.states()
            trial.assert_finishes(ranks, None, *["--force"] * needs_force)
        trial.clear()
        ranks = chance.randint(1, 2)
    trial.assert_finishes(ranks)


@pytest.mark.parametrize("workload", [RESUMABLE["image"]], ids=["image"])
@pytest.mark.parametrize("output", ["result", "result.tif"])
def test_kills_while_pictures_get_their_names(trial: Trial, output: str) -> None:
    pictures, work = trial.folder / "pictures", trial.output.parent
    pictures.mkdir()
    for seed in range(3):
        Image.fromarray(mottle(400, 900, seed)).save(pictures / f"{seed}.png")
    source = pictures if output == "result" else pictures / "0.png"
    words = ["image", source, "gaussian=1", "histogram=4", "--tile", 8, "-o", work / output]

    def resume(nth: int) -> dict[Path, bytes]:
        trial.clear()
        shoal(*words, "--max-time", 0, code=75)
        shoal(*words, env=trial.fault("change", 0, nth), code=-signal.SIGKILL if nth else 0)
        if trial.states():
            shoal(*words)
        return {path: path.read_bytes() for path in work.rglob("*.*") if path.is_file()}

    expected, changes = resume(0), int((trial.folder / "count").read_text())
    for nth in range(changes - 14, changes + 1, tiered(3, 1)):
        assert resume(nth) == expected, nth


@pytest.mark.parametrize("event", ["allocation", "launch"])
@each(RESUMABLE, "track")
def test_a_device_fails_on_one_rank(trial: Trial, event: str) -> None:
    count = trial.count(event, 1, 2)
    # A batch's length depends on time, so the second half of the launches may not come.
    latest = count // 2 if event == "launch" else count
    for _ in range(tiered(2, 20)):
        nth = (
            round(latest ** trial.chance.random())
            if trial.chance.random() < 0.5
            else trial.chance.randint(1, latest)
        )
        trial.clear()
        message = refusal(*trial.words, "--quiet", ranks=2, code=1, env=trial.fault(event, 1, nth))
        assert re.search("CL_(MEM_OBJECT_ALLOCATION_FAILURE|OUT_OF_RESOURCES)", message), (nth, message)
        if trial.output.exists():  # a scene is saved before its held-out views are scored
            trial.assert_finishes(2)
    trial.clear()
    shoal(*trial.words, *OFTEN, "--max-time", 0, ranks=2, code=75)
    refusal(*trial.words, "--quiet", ranks=2, code=1, env=trial.fault(event, 1, 1))
    assert trial.saved_step() > 0
    trial.assert_finishes(2)


# Runs a command with a folder's files on a disk that has so many more bytes, and then brings them back.
ON_A_SMALL_DISK = """
cp -a "$1" "$1.kept" && mount -t tmpfs small "$1" && cp -a "$1.kept/." "$1" &&
    mount -o "remount,size=$(($(df -B1 --output=used "$1" | tail -1) + $2))" "$1" || exit 99
"${@:3}"
code=$?
rm -r "$1.kept" && cp -a "$1" "$1.kept" && umount -l "$1" && rm -r "$1" && mv "$1.kept" "$1" && exit $code
"""


@each(RESUMABLE, "track", "array")
def test_a_full_disk(trial: Trial) -> None:
    unshare = ["unshare", "--user", "--map-root-user", "--mount"]
    if subprocess.run([*unshare, "true"], capture_output=True).returncode:
        pytest.skip("this user cannot make a mount namespace")
    failures = 0
    for attempt in range(tiered(2, 12)):
        ranks = 1 + attempt % 2
        room = 4096 + trial.chance.randrange(3 * trial.expected(ranks).stat().st_size) * attempt // 12
        trial.clear()
        if attempt % 4 > 0:
            trial.stop_twice(ranks)
        step = trial.saved_step()
        script = ["bash", "-c", ON_A_SMALL_DISK, "-", str(trial.output.parent), str(room)]
        done = subprocess.run(
            [*unshare, *script, *command(*trial.words, *OFTEN, "--quiet", ranks=ranks)],
            env=ENVIRONMENT,
            capture_output=True,
            text=True,
            timeout=PATIENCE,
        )
        if done.returncode == 0:
            trial.assert_right(ranks)
            continue
        failures += 1
        assert done.returncode == 1 and "No space left" in done.stderr, done.stderr
        assert not trial.output.exists() and trial.saved_step() >= step
        trial.assert_finishes(ranks)
    assert failures


@each(RESUMABLE, "localize", "image", "array")
def test_a_damaged_checkpoint(trial: Trial) -> None:
    for attempt in range(tiered(1, 8)):
        trial.stop_twice(2)
        older, newest = trial.states()
        data = bytearray(newest.read_bytes())
        at = trial.chance.randrange(len(data) // 2)
        # A flipped bit may fall in padding, where it does no harm.
        if attempt % 2:
            data[at] ^= 1 << trial.chance.randrange(8)
        newest.write_bytes(data if attempt % 2 else data[:at])
        said = trial.assert_finishes(2, int(older.stem.split("-")[1]))
        assert attempt % 2 or "falling back" in said


@each(RESUMABLE)
def test_a_second_job_is_refused_and_the_first_unharmed(trial: Trial) -> None:
    first = start(*trial.words, *OFTEN)
    try:
        wait_for(trial.output.parent, "*.partial/state-*.h5", first)
        first.send_signal(signal.SIGSTOP)
        assert "another job" in refusal(*trial.words, "--force", "--quiet", ranks=2)
        first.send_signal(signal.SIGCONT)
        assert first.wait(PATIENCE) == 0
    finally:
        kill_all(first)
    trial.assert_right(1)


def alter(path: Path) -> None:
    """Changes a picture's last value, or a text's last few."""
    if path.suffix in (".png", ".tif"):
        pixels = np.array(Image.open(path))
        pixels.flat[-1] = 0 if pixels.flat[-1] else 1
        Image.fromarray(pixels).save(path)
        return
    data = bytearray(path.read_bytes())
    for decimal in list(re.finditer(rb"\.\d", data))[-8:]:
        data[decimal.end() - 1] ^= 1
    path.write_bytes(data)


@each(RESUMABLE, "track", "localize", "image", "array")
def test_changed_inputs_are_another_job(trial: Trial) -> None:
    shoal(*trial.words, "--max-time", 0, code=75)
    for given in trial.job.inputs:
        path = (
            given
            if given.is_file()
            else max(given.rglob("*.*"), key=lambda file: (file.suffix == ".png", file.stat().st_size))
        )
        original, times = path.read_bytes(), path.stat()
        alter(path)
        assert "--force" in refusal(*trial.words, "--quiet"), path
        path.write_bytes(original)
        os.utime(path, ns=(times.st_atime_ns, times.st_mtime_ns))
    assert trial.saved_step() > 0
    trial.assert_finishes(1)
