"""Usage, summaries, and failures of the machine."""

import resource
import shlex
import shutil
import subprocess
from pathlib import Path

import h5py
import pytest
from beams import DEMO_RING, WIDE_BEAM
from harness import ENVIRONMENT, command, refusal, shoal

JOB = ["track", DEMO_RING, "--gaussian", 100, *WIDE_BEAM, "--turns", 3]


def test_every_command_has_help_with_an_example() -> None:
    listed = shoal("--help").stdout.split("Commands:\n")[1].split("\n\n")[0].splitlines()
    assert listed
    for name in (line.split()[0] for line in listed):
        assert f"shoal {name}" in shoal(name, "--help").stdout.split("Example:")[1]
    assert shoal("--version", ranks=2).stdout.count("shoal") == 1


@pytest.mark.parametrize(
    ("words", "cause"),
    [
        (["trak"], "not a command"),
        (JOB, "-o is missing"),
        ([*JOB, "--speed", 1], "no option --speed"),
        ([*JOB, "--turns", "1.5"], "whole number"),
        ([*JOB, "-o", "o.h5", "--particles", "a.csv"], "give one of"),
        ([*JOB, "-o", "o.h5", "--sigma", "1,2"], "six numbers"),
        ([*JOB, "-o", "o.h5", "--device", 99], "no device 99"),
        ([*JOB, "-o", "o.h5", "--gaussian", "1e12"], "ranks"),
        ([*JOB, "-o", DEMO_RING, "--force"], "the result is HDF5"),
        (["track", "absent.json", *JOB[2:], "-o", "o.h5"], "absent.json"),
        (["info", DEMO_RING], "not an HDF5 file"),
    ],
)
def test_bad_usage(words: list[object], cause: str, tmp_path: Path, monkeypatch: pytest.MonkeyPatch) -> None:
    monkeypatch.chdir(tmp_path)
    assert cause in refusal(*words, ranks=2)
    assert not any(tmp_path.iterdir())


def test_summary_info_and_units(tmp_path: Path) -> None:
    output = tmp_path / "it's $(a) run.h5"
    summary = shoal(*JOB, "-o", output, "--json").summary
    assert summary["seconds"] > summary["compute_seconds"] > summary["device_seconds"] > 0
    assert (summary["ranks"], summary["resumed_from"], summary["alive"] + summary["lost"]) == (1, 0, 100)
    info = shoal("info", output, "--json").summary
    assert (info["kind"], info["complete"], info["step"], info["device"]) == (
        "track",
        True,
        3,
        summary["device"],
    )
    assert shlex.split(info["command"])[-2] == str(output)
    with h5py.File(output) as file:
        assert file["particles/x"].attrs["units"] == b"m"
        assert file["particles/x"].fletcher32


def test_a_later_format_is_refused_and_kept(tmp_path: Path) -> None:
    output = tmp_path / "run.h5"
    shoal(*JOB, "-o", output)
    with h5py.File(output, "r+") as file:
        file.attrs["format_version"] += 1
    assert "format" in refusal("info", output)
    assert "--force" in refusal(*JOB, "-o", output)


def test_export_does_not_overwrite(tmp_path: Path) -> None:
    output, table = tmp_path / "run.h5", tmp_path / "run.csv"
    shoal(*JOB, "-o", output)
    table.write_text("precious")
    assert "--force" in refusal("export", output, "-o", table)
    assert table.read_text() == "precious"
    shoal("export", output, "-o", table, "--force")
    assert len(table.read_text().splitlines()) == 101


def test_the_program_runs_from_anywhere(tmp_path: Path) -> None:
    program, *words = command(*JOB, "-o", "run.h5", "--quiet")
    done = subprocess.run([shutil.copy(program, tmp_path), *words], cwd=tmp_path, capture_output=True)
    assert (done.returncode, done.stdout, done.stderr) == (0, b"", b"")


def test_no_device(tmp_path: Path) -> None:
    no_drivers = {"OCL_ICD_VENDORS": str(tmp_path)}
    assert "no OpenCL device" in refusal(*JOB, "-o", tmp_path / "run.h5", ranks=2, code=1, env=no_drivers)


def test_an_unwritable_output(tmp_path: Path) -> None:
    assert "absent" in refusal(*JOB, "-o", tmp_path / "absent/run.h5", ranks=2, code=1)


def test_a_failed_write_harms_no_earlier_result(tmp_path: Path) -> None:
    output = tmp_path / "run.h5"
    shoal(*JOB, "-o", output)
    result = output.read_bytes()
    limit = 32 << 20
    done = subprocess.run(
        command(*JOB, "-o", output, "--gaussian", "1e6", "--force"),
        env=ENVIRONMENT,
        capture_output=True,
        preexec_fn=lambda: resource.setrlimit(resource.RLIMIT_FSIZE, (limit, limit)),
    )
    assert done.returncode == 1 and b"too large" in done.stderr
    assert list(tmp_path.iterdir()) == [output] and output.read_bytes() == result


def test_a_line_is_not_replaced_by_its_own_run(tmp_path: Path) -> None:
    line = shutil.copyfile(DEMO_RING, tmp_path / "line")
    assert "is an input" in refusal("track", line, *JOB[2:], "-o", line, "--force", ranks=2)
    assert line.read_bytes() == DEMO_RING.read_bytes()
