"""What a site installs: the program, its man page and completion, and the Debian package."""

import ast
import gzip
import os
import re
import shutil
import subprocess
from pathlib import Path

import pytest
from harness import ENVIRONMENT, PROGRAM, ROOT, shoal
from PIL import Image
from tiers import full_only
from workloads import WORKLOADS

BUILD = Path(PROGRAM).parent
# Each option, a library that it brings in, and a command that needs it.
OPTIONAL = {
    "SHOAL_TIFF": ("libtiff", "render triangle.ply --orbit 1 --depth -o pictures"),
    "SHOAL_PLOT": ("libplplot", "plot run.h5 -o run.png"),
    "SHOAL_MESH_FORMATS": ("libexpat", "distance triangle.ply triangle.obj"),
}
TRIANGLE = """ply
format ascii 1.0
element vertex 3
property float x
property float y
property float z
element face 1
property list uchar int vertex_indices
end_header
0 0 0
1 0 0
0 1 1
3 0 1 2
"""


def run(*words: object, cwd: Path | None = None, code: int = 0) -> "subprocess.CompletedProcess[str]":
    done = subprocess.run(list(map(str, words)), cwd=cwd, env=ENVIRONMENT, capture_output=True, text=True)
    assert done.returncode == code, done.stdout + done.stderr
    return done


def build(source: Path, folder: Path, *options: str) -> None:
    run("cmake", "-S", source, "-B", folder, *options)
    run("cmake", "--build", folder, "--parallel", os.cpu_count())


@pytest.fixture(scope="module")
def prefix(tmp_path_factory: pytest.TempPathFactory) -> Path:
    folder = tmp_path_factory.mktemp("installed") / "with a space"
    run("cmake", "--install", BUILD, "--prefix", folder)
    return folder


@pytest.fixture(scope="module")
def options() -> dict[str, list[str]]:
    """Of each command, as its --help lists them."""
    listed = shoal("--help").stdout.split("Commands:\n")[1].split("\n\n")[0].splitlines()
    helps = {name: shoal(name, "--help").stdout for name, *_ in map(str.split, listed)}
    return {
        name: re.findall(r"^  (?:-., )?(--\S+)", text.split("Options:")[1], re.M)
        for name, text in helps.items()
    }


def test_the_man_page_has_every_option(prefix: Path, options: dict[str, list[str]], tmp_path: Path) -> None:
    source = tmp_path / "shoal.1"
    source.write_bytes(gzip.decompress((prefix / "share/man/man1/shoal.1.gz").read_bytes()))
    page = run("groff", "-man", "-Tascii", "-P-cbou", "-ww", source)
    assert page.stderr == ""
    sections = dict(
        zip(*[iter(re.split(r"^   shoal (\w+)\n", page.stdout, flags=re.M)[1:])] * 2, strict=True)
    )
    assert sections.keys() == options.keys()
    for name, section in sections.items():
        assert [
            option for option in options[name] if not re.search(f"^ +(-., )?{option}\\s", section, re.M)
        ] == []


def complete(prefix: Path, *words: str) -> list[str]:
    script = 'source "$0"; COMP_WORDS=(shoal "$@"); COMP_CWORD=$#; _shoal; echo "${COMPREPLY[@]}"'
    return run(
        "bash", "-c", script, prefix / "share/bash-completion/completions/shoal", *words
    ).stdout.split()


def test_the_shell_completes_commands_options_and_choices(
    prefix: Path, options: dict[str, list[str]]
) -> None:
    assert complete(prefix, "") == ["--help", "--version", *options]
    for name in options:
        assert complete(prefix, name, "file", "--") == options[name]
    assert complete(prefix, "reconstruct", "--quality", "") == ["draft", "normal", "high"]
    assert complete(prefix, "track", "--device", "=", "") == ["gpu", "cpu"]
    assert complete(prefix, "track", "--device", "=") == ["gpu", "cpu"]
    # Nothing, so that the shell offers files.
    assert complete(prefix, "track", "") == complete(prefix, "track", "--particles", "") == []


def test_the_installed_program_gives_the_same_bits(prefix: Path, tmp_path: Path) -> None:
    track = WORKLOADS["track"]
    job = track.make(tmp_path, 1)
    run(prefix / "bin/shoal", *job.words, "-o", "run.h5", cwd=tmp_path)
    track.assert_same(tmp_path / "run.h5", track.run(job, tmp_path / "built"))
    assert {script.name for script in prefix.glob("share/shoal/jobs/*.sbatch")} == {
        script.name for script in ROOT.glob("jobs/*.sbatch")
    }


@pytest.fixture(scope="module")
def package(tmp_path_factory: pytest.TempPathFactory) -> Path:
    hdf5 = re.search(r"libhdf5\S* => (\S+)", run("ldd", PROGRAM).stdout)
    if not (shutil.which("dpkg-shlibdeps") and hdf5 and hdf5[1].startswith(("/lib", "/usr/lib"))):
        pytest.skip("needs a build against the libraries of Debian or Ubuntu")
    folder = tmp_path_factory.mktemp("package")
    run("cpack", "--config", BUILD / "CPackConfig.cmake", "-B", folder)
    return next(folder.glob("shoal_*.deb"))


def test_the_package_needs_what_is_linked_or_loaded(package: Path) -> None:
    depends = run("dpkg-deb", "--field", package, "Depends").stdout
    for name in "openmpi-bin", "libhdf5-openmpi", "opencl-icd", "plplot-driver-cairo", "libassimp":
        assert name in depends
    assert "-dev" not in depends
    run("dpkg-checkbuilddeps", "-I", "-d", depends.strip(), os.devnull)


def assert_the_demo_runs(prefix: Path, folder: Path) -> None:
    run(prefix / "bin/shoal-demo", cwd=folder)
    results = folder / "shoal-demo"
    assert len((results / "ring.csv").read_text().splitlines()) == 20001
    for picture in results / "ring.png", results / "pictures/orbit-0007.png":
        assert len(set(Image.open(picture).getdata())) > 100
    assert shoal("info", results / "scene.h5", "--json").summary["complete"]


@full_only
def test_the_demo_runs_from_the_package(package: Path, tmp_path: Path) -> None:
    run("dpkg-deb", "--extract", package, tmp_path / "root")
    assert_the_demo_runs(tmp_path / "root/usr", tmp_path)


@full_only
@pytest.mark.skipif(not (ROOT / ".git").exists(), reason="needs a git checkout")
def test_the_demo_runs_from_a_clone_that_was_installed_and_deleted(tmp_path: Path) -> None:
    clone = tmp_path / "clone"
    run("git", "clone", ROOT, clone)
    build(clone, clone / "build")
    run("cmake", "--install", clone / "build", "--prefix", tmp_path / "prefix")
    shutil.rmtree(clone)
    assert_the_demo_runs(tmp_path / "prefix", tmp_path)


@full_only
@pytest.mark.parametrize("left_out", [*OPTIONAL, " ".join(OPTIONAL)])
def test_a_build_without_a_library_names_what_it_lacks(left_out: str, tmp_path: Path) -> None:
    switches = [f"-D{option}=OFF" for option in left_out.split()]
    build(ROOT, tmp_path / "build", "-DSHOAL_WERROR=ON", "-DCMAKE_BUILD_TYPE=Debug", *switches)
    program = tmp_path / "build/shoal"
    (tmp_path / "triangle.ply").write_text(TRIANGLE)
    (tmp_path / "triangle.obj").write_text("v 0 0 0\nv 1 0 0\nv 0 1 1\nf 1 2 3\n")
    run(program, *WORKLOADS["track"].make(tmp_path, 1).words, "-o", "run.h5", cwd=tmp_path)
    linked = run("readelf", "--dynamic", program).stdout
    for option, (library, words) in OPTIONAL.items():
        lacks = option in left_out.split()
        assert (library not in linked) == lacks
        assert (
            f"-D{option}=ON" in run(program, *words.split(), cwd=tmp_path, code=2 * lacks).stderr
        ) == lacks


def test_the_spack_recipe_has_a_variant_for_each_optional_library() -> None:
    recipe = ast.parse((ROOT / "packaging/spack_repo/shoal/packages/shoal/package.py").read_text())
    calls = [node for node in ast.walk(recipe) if isinstance(node, ast.Call)]
    variants = [ast.literal_eval(call.args[0]) for call in calls if ast.unparse(call.func) == "variant"]
    declared = re.findall(r"^option\((\w+) .* ON\)$", (ROOT / "CMakeLists.txt").read_text(), re.M)
    assert [f"SHOAL_{name.upper()}" for name in variants] == declared == list(OPTIONAL)
