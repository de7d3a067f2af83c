"""Simulated robots, and the files that they record."""

from dataclasses import dataclass
from pathlib import Path
from typing import Any

import numpy as np
from harness import Columns, read_group, shoal
from numpy.typing import ArrayLike, NDArray

Array = NDArray[np.float64]

MRCLAM_CALIBRATION = [
    *["--gain", "0.9,0.93", "--odometry-delay", "0.2", "--sensor-delay", "0.04", "--range-is-depth"],
    *["--range-calibration", "0.05,1.011", "--range-noise", "0.05", "--bearing-noise", "0.015"],
]


def wrap(angle: Any) -> Any:
    return (angle + np.pi) % (2 * np.pi) - np.pi


def compose(pose: ArrayLike, step: ArrayLike) -> Array:
    (x, y, theta), (forward, left, turn) = np.transpose(pose), np.transpose(step)
    cosine, sine = np.cos(theta), np.sin(theta)
    return np.transpose(
        [x + cosine * forward - sine * left, y + sine * forward + cosine * left, wrap(theta + turn)]
    )


def between(pose: Array, other: Array) -> Array:
    return compose([0, 0, -pose[2]], other - [pose[0], pose[1], 0])


def poses_of(table: Columns) -> Array:
    return np.column_stack([table["x"], table["y"], table["theta"]])


def misses(path: Columns, truth: ArrayLike) -> Array:
    """For each row, the distance and the angle."""
    errors = poses_of(path) - np.asarray(truth)
    return np.column_stack([np.hypot(errors[:, 0], errors[:, 1]), abs(wrap(errors[:, 2]))])


def is_found(miss: Array) -> NDArray[np.bool_]:
    return np.asarray((miss < [0.5, np.radians(15)]).all(1))


def found_from(miss: Array) -> int:
    """The row from which the robot stays found."""
    return int(np.flatnonzero(~is_found(miss)).max(initial=-1)) + 1


def listed(values: ArrayLike) -> str:
    return ",".join(map(str, np.ravel(values)))


@dataclass
class Run:
    summary: dict[str, Any]
    path: Columns
    cloud: Columns


def localize(output: Path, *words: object, ranks: int = 1) -> Run:
    summary = shoal("localize", *words, "-o", output, "--force", "--json", ranks=ranks).summary
    return Run(summary, read_group(output, "path"), read_group(output, "cloud"))


@dataclass
class Floor:
    """Rows of cells from the bottom, which are true where there is a wall."""

    walls: NDArray[np.bool_]
    origin: tuple[float, float, float] = (0, 0, 0)
    resolution: float = 0.05

    def save(self, path: Path) -> Path:
        height, width = self.walls.shape
        pixels = np.where(self.walls[::-1], 0, 254).astype(np.uint8)
        path.with_suffix(".pgm").write_bytes(
            b"P5\n# a map\n%d %d\n255\n" % (width, height) + pixels.tobytes()
        )
        path.write_text(
            f"image: {path.stem}.pgm\nresolution: {self.resolution}\norigin: [{listed(self.origin)}]\n"
            "negate: 0\noccupied_thresh: 0.65\nfree_thresh: 0.196\n"
        )
        return path

    def cast(self, pose: Array, angles: Array, reach: float = 12) -> Array:
        """From a pose in the map's own frame, to the middle of the first wall."""
        along = np.arange(0, reach, self.resolution / 4)
        cells = (pose[0] + 1j * pose[1] + np.outer(np.exp(1j * (pose[2] + angles)), along)) / self.resolution
        height, width = self.walls.shape
        hits = self.walls[
            cells.imag.astype(int).clip(0, height - 1), cells.real.astype(int).clip(0, width - 1)
        ]
        return np.where(hits.any(1), along[hits.argmax(1)] + self.resolution / 2, 81.83)


def hall(width: int, height: int) -> NDArray[np.bool_]:
    return np.pad(np.zeros((height - 2, width - 2), bool), 1, constant_values=True)


def office() -> Floor:
    """16 m by 10 m, with cupboards that leave the tour free."""
    walls = hall(320, 200)
    for x, y, width, height in [
        (100, 80, 110, 40),
        (0, 0, 25, 40),
        (270, 170, 50, 30),
        (140, 0, 12, 22),
        (60, 178, 30, 22),
        (300, 60, 20, 14),
    ]:
        walls[y : y + height, x : x + width] |= hall(width, height)
    return Floor(walls)


def tour(count: int, first: float = 0, step: float = 0.06) -> Array:
    """Round an ellipse in the office."""
    phase = first + step * np.arange(count)
    return np.column_stack(
        [
            8 + 5.5 * np.cos(phase),
            5 + 2.8 * np.sin(phase),
            np.arctan2(2.8 * np.cos(phase), -5.5 * np.sin(phase)),
        ]
    )


def wheels(poses: Array, jump_at: int = -1) -> Array:
    """Odometry that drifts, and that knows nothing of the jump to one of the poses."""
    random = np.random.default_rng(1)
    odometry = [np.array([3.0, -7.0, 1.0])]
    for i in range(1, len(poses)):
        step = between(poses[i - 1], poses[i]) * (i != jump_at)
        odometry.append(
            compose(odometry[-1], step * [1.03, 1, 0.95] + random.normal(0, 0.03 * np.hypot(*step[:2]), 3))
        )
    return np.array(odometry)


def laser_lines(floor: Floor, poses: Array, jump_at: int = -1, mount: ArrayLike = (0, 0, 0)) -> list[str]:
    """A scan a second."""
    random = np.random.default_rng(2)
    lines = []
    for time, (pose, odometry) in enumerate(zip(poses, wheels(poses, jump_at), strict=True)):
        ranges = floor.cast(compose(pose, mount), np.radians(np.arange(-90, 90.0)))
        ranges += random.normal(0, 0.01, 180) * (ranges < 80)
        numbers = " ".join(f"{value:.4f}" for value in [*ranges, *odometry, *odometry, time])
        lines.append(f"FLASER 180 {numbers} host {time}")
    return lines


def write_lines(path: Path, lines: list[str]) -> Path:
    path.write_text("\n".join(lines) + "\n")
    return path


BEACONS = np.array([[0, 0], [16, 1], [15, 10], [1, 9], [8, 5.5]])


def sight(pose: Array, beacon: Array) -> tuple[float, float]:
    forward, left, _ = between(pose, np.array([*beacon, 0]))
    return float(np.hypot(forward, left)), float(np.arctan2(left, forward))


@dataclass
class Drive:
    """Ten rows of speeds a second, and a sighting at every third."""

    odometry: Array
    sightings: Array
    truth: Array

    def save(self, folder: Path, beacons: Array = BEACONS) -> list[object]:
        """As a CSV log. Returns the words that name it."""
        rows = [f"{listed(row)},,," for row in self.odometry]
        rows += [
            f"{time},,,{beacon:.0f},{distance},{bearing}"
            for time, beacon, distance, bearing in self.sightings
        ]
        rows.sort(key=lambda row: float(row.split(",")[0]))
        log = write_lines(folder / "log.csv", ["time,v,w,beacon,range,bearing", *rows])
        places = [f"{i},{listed(place)}" for i, place in enumerate(beacons)]
        return [log, "--beacons", write_lines(folder / "beacons.csv", ["beacon,x,y", *places])]


def drive(rows: int, jump_at: int = -1, mount: ArrayLike = (0, 0, 0)) -> Drive:
    random = np.random.default_rng(3)
    pose, odometry, sightings, truth = np.array([8.0, 2.0, 0.0]), [], [], []
    for i in range(rows):
        pose = compose(pose, [3, 2, 2]) if i == jump_at else pose
        time, speed, turn_rate = i / 10, 0.6, 0.2 + 0.1 * np.sin(i / 30)
        truth.append(pose)
        odometry.append([time, speed + random.normal(0, 0.05), turn_rate + random.normal(0, 0.05)])
        if i % 3 == 0:
            beacon = i // 3 % len(BEACONS)
            sightings.append(
                [time, beacon, *random.normal(sight(compose(pose, mount), BEACONS[beacon]), [0.05, 0.01])]
            )
        pose = compose(compose(pose, [0, 0, turn_rate / 20]), [speed / 10, 0, turn_rate / 20])
    return Drive(np.round(odometry, 5), np.round(sightings, 5), np.array(truth))
