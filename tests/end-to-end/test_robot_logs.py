"""Logs and maps in each form that shoal localize reads, and what it refuses."""

import gzip
from pathlib import Path

import numpy as np
import pytest
import robots
from harness import assert_same_bits, read_group, refusal
from PIL import Image
from robots import Run, listed, localize, write_lines

DRIVE, POSES = robots.drive(60), robots.tour(8)
SCANS = robots.laser_lines(robots.office(), POSES)


def follow(folder: Path, *words: object) -> Run:
    start = POSES[0] if "--map" in words else DRIVE.truth[0]
    return localize(folder / "run.h5", *words, "--particles", 1000, "--start", listed(start))


def write_mrclam(folder: Path) -> Path:
    """Subject 1 is another robot, and the beacons follow it. A barcode is 100 less the subject."""
    folder.mkdir()
    np.savetxt(
        folder / "Barcodes.dat", [[i, 100 - i] for i in range(1, 7)], "%d", header="Subject # Barcode #"
    )
    np.savetxt(
        folder / "Landmark_Groundtruth.dat", [[i + 2, *at, 0, 0] for i, at in enumerate(robots.BEACONS)]
    )
    np.savetxt(folder / "Robot2_Odometry.dat.gz", DRIVE.odometry, delimiter=" \t ")
    seen = DRIVE.sightings * [1, -1, 1, 1] + [0, 98, 0, 0]
    np.savetxt(folder / "Robot2_Measurement.dat", [*seen, [1, 99, 2, 0], [1, 3, 2, 0], [2, 3, 2, 0]])
    return folder


def test_one_drive_in_every_form(tmp_path: Path) -> None:
    plain = follow(tmp_path, *DRIVE.save(tmp_path))
    np.testing.assert_array_equal(plain.path["time"], DRIVE.odometry[:, 0])
    assert robots.misses(plain.path, DRIVE.truth).max() < 0.25

    mrclam = follow(tmp_path, write_mrclam(tmp_path / "mrclam"))
    assert_same_bits(mrclam.path, plain.path)
    assert (mrclam.summary["other_robots"], mrclam.summary["unknown_beacons"]) == (1, 2)

    rows = ["My drive", "Bearing [rad];Distance (m);Landmark;Omega;Speed;Timestamp;Note"]
    rows += [
        f"{bearing};{distance};{beacon};;;{time};"
        for time, beacon, distance, bearing in DRIVE.sightings[::-1]
    ]
    rows += ["0;1;stranger;;;1;", "0;1;0;;;-5;too early", ""]
    rows += [f";;;{w};{v};{time};" for time, v, w in DRIVE.odometry]
    (tmp_path / "saved.csv.gz").write_bytes(
        gzip.compress("\r\n".join(rows).replace(".", ",").encode("utf-8-sig"))
    )
    truth = tmp_path / "truth.csv.gz"
    truth.write_bytes(gzip.compress(b"time,x,y,theta\n0,8,2,0\n9,8,2,0\n"))
    saved = follow(
        tmp_path, tmp_path / "saved.csv.gz", "--beacons", tmp_path / "beacons.csv", "--truth", truth
    )
    assert_same_bits(saved.path, plain.path)
    assert (saved.summary["unknown_beacons"], saved.summary["unused_sightings"]) == (1, 1)


@pytest.mark.parametrize(
    ("known", "respelt", "stranger"),
    [
        ("0E15", "0e15", "0D34"),
        ("0xDECA010000001234", "0xdeca010000001234", "0xDECA010000001235"),
        ("07", "7.0", "70"),
    ],
)
def test_beacons_with_names_like_numbers_are_told_apart(
    tmp_path: Path, known: str, respelt: str, stranger: str
) -> None:
    rows = ["time,v,w,beacon,range,bearing", "0,1,0,,,", f"1,1,0,{respelt},3,0", f"2,1,0,{stranger},9,0"]
    beacons = write_lines(tmp_path / "beacons.csv", ["beacon,x,y", f"{known},4,0"])
    summary = follow(tmp_path, write_lines(tmp_path / "log.csv", rows), "--beacons", beacons).summary
    assert (summary["sightings"], summary["unknown_beacons"]) == (1, 1)


def test_each_spelling_of_no_echo(tmp_path: Path) -> None:
    log = write_lines(tmp_path / "log.clf", ["FLASER 7 0 -1 inf +Inf -inf 2 81.9 0 0 0 0 0 0 0 host 0"])
    assert follow(tmp_path, log, "--map", robots.office().save(tmp_path / "map.yaml")).summary["beams"] == 1


def test_a_table_of_poses_and_a_calibrated_camera(tmp_path: Path) -> None:
    beacons = np.array([[20, 0], [20, 9], [17, 12], [22, 5], [18, -3]])
    rows = ["time [ms],x,y,yaw [deg],id,range [mm],bearing"]
    for i, (pose, (x, y, theta)) in enumerate(zip(DRIVE.truth, robots.wheels(DRIVE.truth), strict=True)):
        distance, bearing = robots.sight(pose, beacons[i % 5])
        rows += [f"{100 * i},{x},{y},{np.degrees(theta)},,,"]
        rows += [f"{100 * i + 500},,,,Post {i % 5},{abs(300 + 1100 * distance * np.cos(bearing))},{bearing}"]
    write_lines(
        tmp_path / "posts.csv", ["id,x,y", *(f"post {i},{listed(at)}" for i, at in enumerate(beacons))]
    )
    camera = ["--range-is-depth", "--range-calibration", "0.3,1.1", "--sensor-delay", 0.5]
    camera += ["--range-noise", 0.05]
    run = follow(
        tmp_path, write_lines(tmp_path / "log.csv", rows), "--beacons", tmp_path / "posts.csv", *camera
    )
    assert robots.misses(run.path, DRIVE.truth).max() < 0.12


def test_carmen_logs_say_where_their_beams_point(tmp_path: Path) -> None:
    floor = robots.office()

    def scans(head: str, degrees: robots.Array, tail: str, mount: tuple[float, ...] = (0, 0, 0)) -> list[str]:
        lines = []
        for time, (pose, wheels) in enumerate(zip(POSES, robots.wheels(POSES), strict=True)):
            ranges = floor.cast(robots.compose(pose, mount), np.radians(degrees))
            places = " ".join(map(str, [*robots.compose(wheels, mount), *wheels]))
            lines += [
                f"{head} {len(ranges)} {' '.join(map(str, ranges))} {tail.format(places)} {time} host 0",
                "ODOM 1",
            ]
        return lines

    wide = scans("FLASER", np.arange(-135, 135.1), "{}")
    ahead = scans("FLASER", np.arange(-90, 90.1, 0.5), "{}", (0.4, 0, 0))
    head = f"ROBOTLASER1 0 -1 2 {np.radians(2)} 30 0.01 0"
    described = scans(head, np.degrees(-1) + 2 * np.arange(90), "2 7 7 {} 0 0 0 0 0", (0.2, 0.3, 1))
    for lines, options in [
        (["PARAM robot_frontlaser_offset 0.4", *ahead], []),
        (["PARAM laser_front_laser_resolution 1 nohost 0", *wide], []),
        (wide, ["--beam-angles", "-135,1"]),
        (described, []),
    ]:
        run = follow(
            tmp_path,
            write_lines(tmp_path / "log.clf", lines),
            "--map",
            floor.save(tmp_path / "map.yaml"),
            *options,
        )
        assert robots.misses(run.path, POSES).max() < 0.1 and run.summary["other_lines"] == len(POSES)


@pytest.mark.parametrize("form", ["negated png", "colour png", "text pgm", "16-bit pgm", "raw"])
def test_map_pictures(tmp_path: Path, form: str) -> None:
    cells = robots.office().walls.astype(np.uint8)
    cells[90:110, 110:200] = 2
    grey, description = (
        np.array([254, 0, 205], np.uint8)[cells[::-1]],
        robots.office().save(tmp_path / "map.yaml"),
    )
    picture, text = tmp_path / "map.pgm", description.read_text()
    if form == "negated png":
        Image.fromarray(255 - grey).save(picture, "png")
        text = text.replace("negate: 0", "negate: true  # comment")
    elif form == "colour png":
        Image.fromarray(grey).convert("RGBA").save(picture, "png")
    elif form == "text pgm":
        np.savetxt(picture, grey, "%d", header="P2\n320 200 255", comments="")
    elif form == "16-bit pgm":
        picture.write_bytes(b"P5 320 200 65535\n" + (grey.astype(int) * 257).astype(">u2").tobytes())
    else:
        Image.fromarray(np.array([0, 100, 255], np.uint8)[cells[::-1]]).save(picture, "png")
        text += "mode: raw\n"
    description.write_text(text)
    follow(tmp_path, write_lines(tmp_path / "log.clf", SCANS[:1]), "--map", description)
    np.testing.assert_array_equal(read_group(tmp_path / "run.h5", "map")["cells"], cells)


@pytest.mark.parametrize(
    ("name", "old", "new", "message"),
    [
        ("log.clf", "FLASER 180", "FLASER 179", "log.clf: line 1: 10 values follow its beams"),
        ("log.clf", " host 2", " 2", "log.clf: line 3: 8 values follow its beams"),
        ("log.clf", "FLASER 180 ", "FLASER 180 nan ", "log.clf: line 1: 'nan' is not a finite number"),
        ("log.clf", "FLASER 180", "FLASER 1e9", "line 1: 1e+09 is not a count of beams"),
        ("map.yaml", "0.05", "0,05", "map.yaml: line 2: resolution must be a number"),
        ("map.yaml", "[0,0,0]", "[0,0]", "map.yaml: line 3: origin must be [x, y, yaw]"),
        ("map.yaml", "[0,0,0]", "[0,0,0", "it is not YAML"),
        ("map.yaml", "[0,0,0]", "[0,0,2]", "is outside the map"),
        ("map.yaml", "map.pgm", "lost.pgm", "lost.pgm: cannot open it"),
        ("map.yaml", "0.196", "0", "the map has no free cell"),
        ("truth.txt", "0 1 2 3\n9 ", "100 1 2 3\n109 ", "truth.txt: its times cover none of the log's"),
        ("truth.txt", "9 1 2 3", "9 1 2", "truth.txt: line 2: it has 3 values"),
        ("log.csv", "\n0.1,", "\n0.1s,", "log.csv: line 4: time is '0.1s'"),
        ("log.csv", "\n0.1,", "\n1.7e18,", "log.csv: line 4: a time of 1.7e+18 is beyond the limit"),
        ("log.csv", "0.0,,,0,", "0.0,,,,", "log.csv: line 3: a sighting needs a beacon"),
        ("log.csv", "0.0,,,0,", "0.0,1,,0,", "log.csv: line 3: w is empty"),
        ("log.csv", "0.0,,,0,", "0.0,,,0,-", "log.csv: line 3: the range -8"),
        ("log.csv", "bearing", "baering", "column 'baering' is unknown"),
        ("log.csv", "range", "range [ft]", "column range is in ft"),
        ("beacons.csv", "\n1,", "\n0,", "beacons.csv: beacon 0 is listed twice"),
        ("mrclam/Robot2_Measurement.dat", "\n", "\n1 2 x 4\n", "Robot2_Measurement.dat: line 2: 'x' is not"),
        (
            "mrclam/Barcodes.dat",
            "2 98",
            "2 99",
            "Barcodes.dat: line 3: subject 2 or barcode 99 is listed twice",
        ),
    ],
)
def test_bad_files_are_named(tmp_path: Path, name: str, old: str, new: str, message: str) -> None:
    laser = [write_lines(tmp_path / "log.clf", SCANS), "--map", robots.office().save(tmp_path / "map.yaml")]
    laser += ["--start", "3,3,0", "--truth", write_lines(tmp_path / "truth.txt", ["0 1 2 3", "9 1 2 3"])]
    table, mrclam = DRIVE.save(tmp_path), write_mrclam(tmp_path / "mrclam")
    text = (tmp_path / name).read_text()
    assert old in text
    (tmp_path / name).write_text(text.replace(old, new, 1))
    words = [mrclam] if "/" in name else table if name.endswith(".csv") else laser
    assert message in refusal("localize", *words, "-o", tmp_path / "run.h5")
    assert not list(tmp_path.glob("run.h5*"))


def test_bad_usage_is_refused(tmp_path: Path) -> None:
    log, table = write_lines(tmp_path / "log.clf", SCANS), DRIVE.save(tmp_path)
    laser, mrclam = (
        [log, "--map", robots.office().save(tmp_path / "map.yaml")],
        write_mrclam(tmp_path / "mrclam"),
    )
    strangers = write_lines(tmp_path / "strangers.csv", ["beacon,x,y", "door,1,2"])
    cases: list[tuple[list[object], str]] = [
        ([*table, "--beacons", strangers], "no sighting of a listed beacon"),
        ([log], "a laser log needs --map"),
        ([tmp_path / "log.csv"], "a CSV log needs --beacons"),
        ([tmp_path / "map.yaml"], "it has no FLASER or ROBOTLASER1 line"),
        ([mrclam, "--robot", 3], "one of the robots that it has: 2"),
        ([*laser, "--box", "20,20,30,30"], "--box holds no free cell"),
        ([*laser, "--start", "1,2"], "--start takes X,Y,THETA"),
        ([*laser, "--run-noise", 1], "--run-noise goes only with a log of speeds"),
        ([*table, "--start", "5e5,0,0"], "give both in one frame"),
        ([*table, "--particles", 0], "give --particles"),
        ([*table, "--particles", 1e11], "of device memory"),
    ]
    for words, message in cases:
        assert message in refusal("localize", *words, "-o", tmp_path / "run.h5")
    assert "outside the map" in refusal(
        "localize", *laser, "--start", "-1,3,0", "-o", tmp_path / "run.h5", ranks=2
    )
    assert "map.pgm" in refusal("localize", *laser, "-o", tmp_path / "map.pgm", "--force")
    assert "own files" in refusal("localize", mrclam, "-o", mrclam / "Barcodes.dat", "--force")
