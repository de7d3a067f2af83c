"""The particle filter, on simulated robots and on two public logs."""

from pathlib import Path

import numpy as np
import pytest
import robots
from harness import assert_same_bits, read_group, reference_data, refusal, shoal
from PIL import Image
from robots import Array, Floor, Run, listed, localize, misses, write_lines

COVARIANCE = ["var_x", "cov_x_y", "cov_x_theta", "var_y", "cov_y_theta", "var_theta"]


def laser_log(folder: Path, floor: Floor, lines: list[str]) -> list[object]:
    return [write_lines(folder / "log.clf", lines), "--map", floor.save(folder / "map.yaml")]


def office_log(folder: Path, poses: Array, jump_at: int = -1) -> list[object]:
    return laser_log(folder, robots.office(), robots.laser_lines(robots.office(), poses, jump_at))


def assert_finite(run: Run) -> None:
    assert all(np.isfinite(column).all() for column in [*run.path.values(), *run.cloud.values()])


@pytest.mark.parametrize("origin", [(0, 0, 0), (512345.5, 5412345.5, 2.2)])
def test_a_laser_finds_the_robot_in_any_frame(tmp_path: Path, origin: tuple[float, float, float]) -> None:
    floor, poses, mount = Floor(robots.office().walls, origin), robots.tour(40), (0.3, -0.1, 0.2)
    log = laser_log(tmp_path, floor, robots.laser_lines(floor, poses, mount=mount))
    run = localize(tmp_path / "run.h5", *log, "--sensor-offset", listed(mount))
    miss = misses(run.path, robots.compose(origin, poses))[10:]
    assert miss[:, 0].max() < 0.08 and miss[:, 1].max() < 0.02
    np.testing.assert_array_equal(run.path["time"], np.arange(40))


def test_the_starts_have_their_shapes(tmp_path: Path) -> None:
    floor = Floor(robots.office().walls, (3, -2, 0.7))
    log = laser_log(tmp_path, floor, ["FLASER 0 0 0 0 0 0 0 0 host 0"])

    def cloud(*words: object) -> Array:
        return robots.poses_of(localize(tmp_path / "run.h5", *words).cloud)

    gaussian = cloud(*log, "--start", "5,4,1", "--spread", "0.5,0.2")
    np.testing.assert_allclose(gaussian.mean(0), [5, 4, 1], atol=0.02)
    np.testing.assert_allclose(np.cov(gaussian.T), np.diag([0.25, 0.25, 0.04]), atol=0.012)

    free = cloud(*log)
    column, row, _ = robots.compose([0, 0, -0.7], free - [3, -2, 0]).T / floor.resolution
    assert floor.walls[row.astype(int), column.astype(int)].mean() < 1e-3
    expected = ~floor.walls.reshape(4, 50, 4, 80)
    counts = np.histogram2d(row, column, 4, [[0, 200], [0, 320]])[0]
    np.testing.assert_allclose(counts, 1e4 * expected.sum((1, 3)) / expected.sum(), rtol=0.1)
    np.testing.assert_allclose(np.histogram(free[:, 2], 8, (-np.pi, np.pi))[0], 1250, rtol=0.03)

    boxed = cloud(*log, "--box", "4,3,6,4")
    np.testing.assert_allclose(np.quantile(boxed[:, :2], [0, 1], 0), [[4, 3], [6, 4]], atol=0.05)
    boxed = cloud(
        *robots.Drive(np.zeros((1, 3)), np.zeros((0, 4)), np.zeros(3)).save(tmp_path), "--box", "-1,2,5,4"
    )
    np.testing.assert_allclose(
        np.quantile(boxed[:, :2], [0, 0.25, 1], 0), np.array([[-1, 2], [0.5, 2.5], [5, 4]]), atol=0.04
    )


def kalman(drive: robots.Drive, beacons: Array, sigmas: Array) -> tuple[Array, Array]:
    """For a robot that drives along x at 1 m/s, far from its beacons."""
    mean, covariance, dt = np.zeros(3), np.diag([0.3, 0.3, 0.02]) ** 2, 0.1
    move = np.array([[1, 0, 0], [0, 1, dt], [0, 0, 1]])
    noise = np.diag([0.2**2 * dt, 0, 0]) + 0.02**2 * np.array(
        [[0, 0, 0], [0, dt**3 / 3, dt**2 / 2], [0, dt**2 / 2, dt]]
    )
    means, covariances = [], []
    for time in drive.odometry[:, 0]:
        if time > 0:
            mean, covariance = move @ mean + [dt, 0, 0], move @ covariance @ move.T + noise
        for _, beacon, *reading in drive.sightings[drive.sightings[:, 0] == time]:
            east, north = beacons[int(beacon)] - mean[:2]
            far = np.hypot(east, north)
            slopes = np.array([[-east / far, -north / far, 0], [north / far**2, -east / far**2, -1]])
            gain = covariance @ slopes.T @ np.linalg.inv(slopes @ covariance @ slopes.T + np.diag(sigmas**2))
            mean = mean + gain @ (np.array(reading) - robots.sight(mean, beacons[int(beacon)]))
            covariance = covariance - gain @ slopes @ covariance
        means.append(mean)
        covariances.append(covariance)
    return np.array(means), np.array(covariances)


def test_a_linear_gaussian_problem_converges_to_the_kalman_filter(tmp_path: Path) -> None:
    random, beacons, sigmas = np.random.default_rng(4), np.array([[1e3, 0], [0, 1e3]]), np.array([0.3, 0.02])
    times = np.arange(40) / 10
    truth = np.column_stack([times + 0.2, times * 0.01 - 0.1, np.full(40, 0.01)])
    seen = [
        [times[i], i % 2, *random.normal(robots.sight(truth[i], beacons[i % 2]), sigmas)]
        for i in range(3, 40, 3)
    ]
    drive = robots.Drive(np.column_stack([times, np.ones(40), np.zeros(40)]), np.array(seen), truth)
    means, covariances = kalman(drive, beacons, sigmas)
    scales = np.sqrt(np.einsum("nii->ni", covariances))
    upper = np.triu_indices(3)
    model = "--start 0,0,0 --spread 0.3,0.02 --run-noise 0.2 --turn-noise 0.02"
    model += " --range-noise 0.3 --bearing-noise 0.02"
    worst = []
    for particles in 300, 2e6:
        words = [*drive.save(tmp_path, beacons), *model.split(), "--outliers", 1e-9, "--particles", particles]
        path = localize(tmp_path / "run.h5", *words).path
        found = np.column_stack([path[name] for name in COVARIANCE])
        mean_error = (robots.poses_of(path) - means) / scales
        covariance_error = (found - covariances[:, upper[0], upper[1]]) / (
            scales[:, upper[0]] * scales[:, upper[1]]
        )
        worst.append([abs(mean_error).max(), abs(covariance_error).max()])
    assert max(worst[1]) < 0.015 and max(worst[1]) < min(worst[0]) / 5, worst


@pytest.mark.parametrize("speed", [0, 0.2])
def test_the_pose_lies_in_one_mode_of_a_symmetric_corridor(tmp_path: Path, speed: float) -> None:
    floor = Floor(robots.hall(240, 40))
    poses = np.column_stack([3 + speed * np.arange(12), np.full(12, 0.8), np.zeros(12)])
    mirrored = robots.compose([12, 2, np.pi], poses)
    run = localize(
        tmp_path / "run.h5", *laser_log(tmp_path, floor, robots.laser_lines(floor, poses)), "--particles", 5e5
    )
    assert 0.05 < (abs(run.cloud["theta"]) < 1).mean() < 0.95, "both modes live"
    assert np.minimum(misses(run.path, poses), misses(run.path, mirrored))[6:].max() < 0.15
    assert 0.1 < run.path["cluster_weight"][-1] < 0.95 and run.path["var_x"][-1] < 0.1


def test_a_robot_at_rest_does_not_wander(tmp_path: Path) -> None:
    still = robots.Drive(
        np.column_stack([np.arange(500.0), np.zeros((500, 2))]), np.zeros((0, 4)), np.zeros(3)
    )
    poses = np.tile(robots.tour(1), (30, 1))
    for log, settled in (still.save(tmp_path), 0), (office_log(tmp_path, poses), 5):
        path = localize(tmp_path / "run.h5", *log, "--start", listed(poses[0])).path
        for name in "x", "y", "theta", *COVARIANCE:
            np.testing.assert_allclose(path[name][settled:], path[name][-1], rtol=1e-6, atol=1e-9)
        assert path["var_x"][-1] > 1e-5


def test_dead_reckoning_does_not_depend_on_the_logging_rate(tmp_path: Path) -> None:
    ends = []
    for rows in 3, 301:
        speeds = np.column_stack([np.linspace(0, 4, rows), np.full(rows, 1.0), np.full(rows, 0.25)])
        log = robots.Drive(speeds, np.zeros((0, 4)), np.zeros(3)).save(tmp_path)
        calibration = ["--gain", "0.5,2", "--odometry-delay", 1, "--particles", 1e5]
        path = localize(tmp_path / "run.h5", *log, "--start", "0,0,0", "--spread", "0,0", *calibration).path
        np.testing.assert_allclose(robots.poses_of(path)[-1], [np.sin(1.5), 1 - np.cos(1.5), 1.5], atol=0.02)
        ends.append([path[name][-1] for name in COVARIANCE])
    np.testing.assert_allclose(ends[0], ends[1], rtol=0.06)


@pytest.mark.parametrize("speed", [0, 0.06])
def test_a_kidnapped_robot_is_found_again(tmp_path: Path, speed: float) -> None:
    poses, drive = np.vstack([robots.tour(15), robots.tour(25, 3, speed)]), robots.drive(300, jump_at=150)
    cases = [(office_log(tmp_path, poses, 15), poses, 25), (drive.save(tmp_path), drive.truth, 190)]
    for log, truth, rows in cases if speed else cases[:1]:
        words = [*log, "--start", listed(truth[0]), "--particles", 3000]
        assert robots.found_from(misses(localize(tmp_path / "run.h5", *words).path, truth)) <= rows
        assert (
            robots.found_from(misses(localize(tmp_path / "run.h5", *words, "--recovery", 0).path, truth))
            > rows
        )


def test_a_crowd_is_not_taken_for_a_kidnapping(tmp_path: Path) -> None:
    poses = robots.tour(30)
    lines = robots.laser_lines(robots.office(), poses)
    for row in range(10, 22):
        words = lines[row].split()
        lines[row] = " ".join([*words[:60], *["0.6"] * 70, *words[130:]])
    log = laser_log(tmp_path, robots.office(), lines)
    run = localize(tmp_path / "run.h5", *log, "--start", listed(poses[0]))
    assert run.summary["scouts"] == 0 and robots.found_from(misses(run.path, poses)) == 0


@pytest.mark.parametrize("blank", [2, 3, None])
def test_beacons_find_the_robot_by_range_or_bearing_despite_outliers(
    tmp_path: Path, blank: int | None
) -> None:
    mount = (0.4, 0.2, -0.5)
    drive = robots.drive(400, mount=mount)
    drive.sightings[5::9, 2:] += [4, 2]
    if blank:
        drive.sightings[:, blank] = np.nan
    log = drive.save(tmp_path)
    (tmp_path / "log.csv").write_text((tmp_path / "log.csv").read_text().replace("nan", ""))
    sensor = ["--sensor-offset", listed(mount), "--range-noise", 0.07, "--particles", 5e4, "--kld"]
    miss = misses(localize(tmp_path / "run.h5", *log, *sensor).path, drive.truth)[150:]
    assert np.sqrt(np.mean(miss[:, 0] ** 2)) < 0.2 and np.sqrt(np.mean(miss[:, 1] ** 2)) < 0.15


def test_readings_that_fit_no_particle_give_no_nan(tmp_path: Path) -> None:
    poses = robots.tour(30)
    lines = robots.laser_lines(robots.office(), poses)
    for row, reading in (8, "75"), (9, "0"), (10, "inf"), (11, "81.83"):
        lines[row] = " ".join(["FLASER 180", *[reading] * 180, *lines[row].split()[-9:]])
    sharp = ["--outliers", 1e-15, "--temper", 0]
    for options in [], sharp:
        run = localize(
            tmp_path / "run.h5",
            *laser_log(tmp_path, robots.office(), lines),
            "--start",
            listed(poses[0]),
            *options,
        )
        assert_finite(run)
        assert robots.found_from(misses(run.path, poses)) == 0
    drive = robots.drive(30)
    drive.sightings = np.repeat(drive.sightings + np.array([0, 0, 9e4, 0]), 100, 0)
    assert_finite(
        localize(tmp_path / "run.h5", *drive.save(tmp_path), *sharp, "--range-noise", 1e-6, "--particles", 1)
    )


def test_kld_sampling_shrinks_the_population(tmp_path: Path) -> None:
    poses = robots.tour(25)
    run = localize(
        tmp_path / "run.h5", *office_log(tmp_path, poses), "--particles", 3e5, "--kld", "--min-particles", 500
    )
    assert run.path["particles"][0] == 3e5 and 500 <= run.path["particles"][-1] < 3000
    assert robots.found_from(misses(run.path, poses)) < 8


@pytest.mark.parametrize("case", ["kidnapped", "one heavy particle", "beacons"])
def test_ranks_and_stops_do_not_change_a_bit(tmp_path: Path, case: str) -> None:
    poses = np.vstack([robots.tour(8), robots.tour(8, 3)])
    laser, sharp = office_log(tmp_path, poses, 8), ["--independent-beams", 60, "--outliers", 1e-9]
    words = {
        "kidnapped": [*laser, "--particles", 20001, "--kld", "--min-particles", 1500],
        "one heavy particle": [*laser, "--particles", 30000, "--temper", 0, *sharp],
        "beacons": [*robots.drive(60, jump_at=30).save(tmp_path), "--particles", 3333, "--seed", 5],
    }[case]
    alone = localize(tmp_path / "alone.h5", *words)
    assert alone.summary["scouts"] > 0 and (
        case != "one heavy particle" or alone.path["effective_size"][0] < 1.001
    )
    output = tmp_path / "run.h5"
    for ranks in (2, 3, 5) if case == "one heavy particle" else (5,):
        together = localize(output, *words, ranks=ranks)
        assert_same_bits(together.path, alone.path)
        assert_same_bits(together.cloud, alone.cloud)

    output.unlink()
    for ranks in 2, 1, 1, 3:
        shoal("localize", *words, "-o", output, "--max-time", "0s", ranks=ranks, code=75)
    assert shoal("export", output, "-o", tmp_path / "part.csv", "--json").summary["rows"] >= 4
    assert "seed" in refusal("localize", *words, "-o", output, "--seed", 9)
    assert shoal("localize", *words, "-o", output, "--json", ranks=2).summary["resumed_from"] == 4
    assert_same_bits(read_group(output, "path"), alone.path)
    assert_same_bits(read_group(output, "cloud"), alone.cloud)


def test_more_offspring_than_one_exchange_carries(tmp_path: Path) -> None:
    drive = robots.drive(2)
    drive.sightings = np.array(
        [[0, i, *robots.sight(drive.truth[0], place)] for i, place in enumerate(robots.BEACONS)]
    )
    words = [
        *drive.save(tmp_path),
        "--particles",
        2.3e6,
        "--temper",
        0,
        "--outliers",
        1e-15,
        "--range-noise",
        0.01,
    ]
    alone, together = (localize(tmp_path / "run.h5", *words, ranks=ranks) for ranks in (1, 2))
    assert alone.path["effective_size"][0] < 2 and alone.summary["device_bytes"] < 48 * 2.3e6
    assert_same_bits(together.path, alone.path)
    assert_same_bits(together.cloud, alone.cloud)


def test_exports_scores_and_plots(tmp_path: Path) -> None:
    poses, output = robots.tour(20), tmp_path / "run.h5"
    np.savetxt(tmp_path / "truth.txt", np.column_stack([np.arange(20), poses + np.array([0, 0, 2 * np.pi])]))
    words = [*office_log(tmp_path, poses), "--start", listed(poses[0])]
    run = localize(output, *words, "--truth", tmp_path / "truth.txt", "--score-after", "5s")
    expected = np.sqrt(np.mean(misses(run.path, poses)[5:] ** 2, 0)) * [1, 180 / np.pi]
    np.testing.assert_allclose([run.summary["position_rmse"], run.summary["heading_rmse_degrees"]], expected)

    shoal("export", output, "-o", tmp_path / "path.csv")
    shoal("export", output, "-o", tmp_path / "cloud.csv", "--table", "cloud")
    assert (tmp_path / "path.csv").read_text().startswith("time,x,y,theta,")
    for name, columns in ("path.csv", run.path), ("cloud.csv", run.cloud):
        table = np.genfromtxt(tmp_path / name, delimiter=",", names=True)
        assert all(np.array_equal(table[column], values) for column, values in columns.items())
    shoal("export", output, "-o", tmp_path / "path.tum")
    tum = np.loadtxt(tmp_path / "path.tum")
    np.testing.assert_allclose(2 * np.arctan2(tum[:, 6], tum[:, 7]), run.path["theta"], atol=1e-9)
    for own in "path.tum", "path.csv":
        again = shoal("localize", *words, "-o", output, "--truth", tmp_path / own, "--json").summary
        assert (
            again["resumed_from"] == 20 and max(again["position_rmse"], again["heading_rmse_degrees"]) < 1e-7
        )

    assert shoal("plot", output, "-o", tmp_path / "path.png", "--json").summary["kind"] == "path"
    pixels = np.asarray(Image.open(tmp_path / "path.png").convert("RGB"))
    for colour, least in (
        ((40, 40, 40), 3000),
        ((0, 0x72, 0xB2), 300),
        ((0xD5, 0x5E, 0), 400),
    ):  # walls, path, cloud
        assert (pixels == colour).all(2).sum() > least
    shoal("plot", output, "-o", tmp_path / "health.svg", "--kind", "health")
    assert "effective" in (tmp_path / "health.svg").read_text()


def test_the_intel_log(tmp_path: Path) -> None:
    folder = reference_data("logs/intel")
    words = [
        folder / "intel-odom.clf",
        "--map",
        folder / "intel.yaml",
        "--truth",
        folder / "intel-reference.txt",
    ]
    for start in (
        ["--start", "0.6,-0.032,-0.355", "--particles", 2000],
        ["--particles", 1e5, "--kld", "--score-after", 60],
    ):
        summary = localize(tmp_path / "run.h5", *words, *start).summary
        assert (
            summary["rows"] == 910
            and summary["position_rmse"] <= 0.065
            and summary["heading_rmse_degrees"] <= 1
        )


def test_the_mrclam_log(tmp_path: Path) -> None:
    folder = reference_data("logs/mrclam7")
    words = [
        folder,
        "--start",
        "1.061,1.689,-1.640",
        "--particles",
        2000,
        "--truth",
        folder / "Robot3_Groundtruth.dat.gz",
    ]
    summary = localize(tmp_path / "run.h5", *words).summary
    assert (summary["sightings"], summary["other_robots"], summary["unknown_beacons"]) == (4425, 965, 9)
    assert summary["position_rmse"] <= 0.25
    assert localize(tmp_path / "run.h5", *words, *robots.MRCLAM_CALIBRATION).summary["position_rmse"] <= 0.13
