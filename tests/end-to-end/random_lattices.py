"""Seeded lattices in Xsuite's JSON form, with particles, that between them use every supported element."""

import math
from collections.abc import Callable
from random import Random
from typing import Any

Element = dict[str, Any]
Maker = Callable[[Random], Element]

PROTON = {"mass0": 938272088.16, "q0": 1, "p0c": 2e9}
SLOW_ANTIPROTON = {"mass0": 938272088.16, "q0": -1, "p0c": 1e8}
LEAD_ION = {"mass0": 193687690162.0, "q0": 82, "p0c": 1.4e12}
ELECTRON = {"mass0": 510998.95, "q0": -1, "p0c": 3e9}


def element(class_name: str, **fields: Any) -> Element:
    return {"__class__": class_name, **fields}


def between(r: Random, low: float, high: float) -> float:
    """With few digits, which keeps the stored files small."""
    return float(f"{r.uniform(low, high):.4g}")


def about(r: Random, size: float) -> float:
    return between(r, -size, size)


def strengths(r: Random, order: int) -> list[float]:
    return [about(r, 2e-4 * math.factorial(n) * 30**n) for n in range(order + 1)]


def shifted(r: Random) -> Element:
    return {"shift_x": about(r, 1e-3), "shift_y": about(r, 1e-3), "rot_s_rad": about(r, 1)}


def misaligned(r: Random) -> Element:
    angles = {name: about(r, 2e-3) for name in ("rot_x_rad", "rot_y_rad", "rot_s_rad_no_frame")}
    return shifted(r) | angles | {"shift_s": about(r, 1e-2), "rot_shift_anchor": between(r, 0, 0.3)}


def placed(make: Maker, place: Maker) -> Maker:
    return lambda r: make(r) | place(r)


def multipole(r: Random) -> Element:
    return element("Multipole", knl=strengths(r, r.randrange(8)), ksl=strengths(r, r.randrange(8)))


def thin_bend(r: Random) -> Element:
    angle = about(r, 0.1)
    return element(
        "Multipole", knl=[angle + about(r, 1e-4), about(r, 0.02), about(r, 1)], hxl=angle, length=1.5
    )


def integration(r: Random, models: list[str], kicks: str = "num_multipole_kicks") -> Element:
    integrator = r.choice(["adaptive", "teapot", "yoshida4", "uniform"])
    return {"model": r.choice(models), "integrator": integrator, kicks: r.choice([0, 1, 2, 3, 8])}


DRIFT_KICK_MODELS = ["adaptive", "drift-kick-drift-exact", "drift-kick-drift-expanded"]


def kicker(r: Random) -> Element:
    return multipole(r) | {"isthick": True, "length": between(r, 0.3, 1)} | integration(r, DRIFT_KICK_MODELS)


def cavity(r: Random) -> Element:
    wave = r.choice([{"frequency": 2e7}, {"harmonic": 3}])
    phase = r.choice([{"lag": about(r, 180)}, {"phase": about(r, 3)}])
    return element("Cavity", voltage=between(r, 1e2, 3e3), **wave, **phase)


def long_cavity(r: Random) -> Element:
    return cavity(r) | {"length": between(r, 0.3, 1)} | integration(r, DRIFT_KICK_MODELS, "num_kicks")


def dipole_edge(r: Random) -> Element:
    face = {"e1": about(r, 0.3), "e1_fd": about(r, 0.01), "side": r.choice(["entry", "exit"])}
    return element("DipoleEdge", k=about(r, 0.1), hgap=0.03, fint=between(r, 0, 0.7), **face)


def rotation(r: Random) -> Element:
    angles = {"rot_x_rad": about(r, 1e-3), "rot_y_rad": about(r, 1e-3), "rot_s_rad": about(r, 0.1)}
    return element("Rotation", seq="".join(r.sample("xys", 3)), **angles)


def rectangle(r: Random) -> Element:
    bounds = {name: between(r, 0.011, 0.016) for name in ("min_x", "max_x", "min_y", "max_y")}
    return element("LimitRect", **{name: -size if "min" in name else size for name, size in bounds.items()})


def axes(r: Random) -> Element:
    return {"a": between(r, 0.011, 0.015), "b": between(r, 0.011, 0.015)}


def polygon(r: Random) -> Element:
    corners = [(between(r, 0.01, 0.017), 2 * math.pi * i / 7) for i in range(7)]
    return element(
        "LimitPolygon",
        x_vertices=[round(radius * math.cos(angle), 5) for radius, angle in corners],
        y_vertices=[round(radius * math.sin(angle), 5) for radius, angle in corners],
    )


APERTURES: list[Maker] = [
    rectangle,
    lambda r: element("LimitRect", min_x=-0.013, max_x=0.013, min_y=-0.012, max_y=0.012),
    lambda r: element("LimitEllipse", **axes(r)),
    lambda r: element("LimitRectEllipse", max_x=0.011, max_y=0.012, **axes(r)),
    lambda r: rectangle(r) | element("LimitRacetrack", a=0.008, b=0.006),
    polygon,
    lambda r: element("LongitudinalLimitRect", min_zeta=-0.09, max_zeta=0.1, min_pzeta=-9e-4, max_pzeta=1e-3),
]

FAMILIES: dict[str, list[Maker]] = {
    "multipoles": [multipole, placed(multipole, shifted), thin_bend, dipole_edge, cavity],
    "drifts": [
        lambda r: element("DriftExact", length=between(r, -0.2, 0.6)),
        lambda r: element("Drift", length=between(r, -0.2, 0.6), model=r.choice(["exact", "expanded"])),
        kicker,
        long_cavity,
    ],
    "frames": [
        lambda r: element("XYShift", dx=about(r, 1e-3), dy=about(r, 1e-3)),
        lambda r: element("Translation", shift_x=about(r, 1e-3), shift_y=about(r, 1e-3)),
        lambda r: element("ZetaShift", dzeta=about(r, 1e-2)),
        lambda r: element("TimeDelay", shift_zeta=about(r, 1e-2)),
        lambda r: element("SRotation", angle=about(r, 10)),
        lambda r: element(r.choice(["XRotation", "YRotation"]), angle=about(r, 0.05)),
        rotation,
        placed(multipole, misaligned),
        placed(kicker, misaligned),
        placed(long_cavity, misaligned),
    ],
    "apertures": [*APERTURES, *(placed(make, shifted) for make in APERTURES[:-1]), cavity],
}


def lattice(family: str, seed: int) -> dict[str, Any]:
    """Focusing cells with each of the family's elements twice, in a random order."""
    r = Random(f"{family} {seed}")
    elements = {
        "drift": element("Drift", length=1.0),
        "focus": element("Multipole", knl=[0, 0.35]),
        "defocus": element("Multipole", knl=[0, -0.35]),
        "marker": element("Marker"),
    }
    names = ["marker"]
    makers = FAMILIES[family] * 2
    for i, make in enumerate(r.sample(makers, len(makers))):
        elements[f"e{i}"] = make(r)
        names += ["defocus" if i % 2 else "focus", "drift", f"e{i}", "drift"]
    config = {"XTRACK_GLOBAL_XY_LIMIT": r.choice([0.05, 1.0]), "XTRACK_USE_EXACT_DRIFTS": seed % 4 == 3}
    reference = [PROTON, LEAD_ION, SLOW_ANTIPROTON, ELECTRON][seed % 4]
    return {"elements": elements, "element_names": names, "particle_ref": reference, "config": config}


def particles(seed: int, count: int) -> list[list[float]]:
    """From the axis out to where many are lost."""
    r = Random(seed)
    sizes = [1e-2, 1.5e-3, 1e-2, 1.5e-3, 0.1, 1.2e-3]
    return [[about(r, size * i / count) for size in sizes] for i in range(count)]
