"""Seeded lattices in Xsuite's JSON form, with particles, that between them use every supported element."""

import math
from collections.abc import Callable
from functools import partial
from itertools import combinations_with_replacement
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


def strengths(r: Random, order: int, size: float = 2e-4) -> list[float]:
    return [about(r, size * math.factorial(n) * 30**n) for n in range(order + 1)]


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
    wave = r.choice([{"frequency": 2e7}, {"harmonic": 3.0}])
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
    lambda r: rectangle(r) | element("LimitRacetrack", a=0.011, b=0.011),
    polygon,
    lambda r: element("LongitudinalLimitRect", min_zeta=-0.09, max_zeta=0.1, min_pzeta=-9e-4, max_pzeta=1e-3),
]

STRAIGHT_MODELS = [*DRIFT_KICK_MODELS, "mat-kick-mat", "rot-kick-rot-low-order", "rot-kick-rot-high-order"]
CURVED_MODELS = [*STRAIGHT_MODELS, "bend-kick-bend", "rot-kick-rot"]
EDGE_MODELS = ["linear", "full", "dipole-only", "suppressed"]


def sometimes(r: Random, fields: Element) -> Element:
    return {name: value for name, value in fields.items() if r.random() < 0.5}


def errors(r: Random, relative: bool = True) -> Element:
    plain = {name: strengths(r, r.randrange(5), 3e-5) for name in ("knl", "ksl")}
    scaled = {"knl_rel": strengths(r, 3), "ksl_rel": strengths(r, 2)} if relative else {}
    return sometimes(r, plain | scaled) if r.random() < 0.6 else {}


def straight_magnet(class_name: str, order: int, size: float) -> Maker:
    def make(r: Random) -> Element:
        skew = {f"k{order}s": about(r, size / 4), "main_is_skew": 1}
        extras = sometimes(r, skew | {"edge_entry_active": 1, "edge_exit_active": 1}) | errors(r)
        body = {f"k{order}": about(r, size), "length": between(r, 0.2, 0.6)}
        return element(class_name, **body, **extras, **integration(r, STRAIGHT_MODELS))

    return make


quadrupole = straight_magnet("Quadrupole", 1, 0.05)
sextupole = straight_magnet("Sextupole", 2, 2)
octupole = straight_magnet("Octupole", 3, 100)


def solenoid(r: Random) -> Element:
    extras = sometimes(r, {"ks": about(r, 0.2), "x0": about(r, 1e-3), "y0": about(r, 1e-3)})
    scheme = {name: value for name, value in integration(r, [""]).items() if name != "model"}
    return element("UniformSolenoid", length=between(r, 0.3, 1), **extras, **scheme, **errors(r, False))


def older_solenoid(r: Random) -> Element:
    fields = {"ks": about(r, 0.2), "num_multipole_kicks": r.randrange(3), "knl": strengths(r, 2)}
    return element("Solenoid", length=between(r, 0.3, 1), **fields)


def bend_fields(r: Random, length: float, models: list[str]) -> Element:
    # Xtrack's arcs lose digits in a weak field.
    angle = r.choice([0, -0.01, 0.01, -0.1, 0.1]) * between(r, 1, 2)
    field = {"k0": angle / length * between(r, 0.997, 1.003), "k1": about(r, 0.03), "k2": about(r, 1)}
    edges: Element = {}
    for side in ("edge_entry", "edge_exit"):
        face = {f"{side}_angle": about(r, 0.2), f"{side}_angle_fdown": about(r, 0.01)}
        edges |= sometimes(r, face) | {f"{side}_model": r.choice(EDGE_MODELS), f"{side}_hgap": 0.03}
        edges |= {f"{side}_fint": r.choice([0, 0.5, 0.5]), f"{side}_active": r.choice([0, 1, 1, 1])}
    return {"angle": angle} | sometimes(r, field) | edges | integration(r, models)


def bend(r: Random, models: list[str] = CURVED_MODELS) -> Element:
    length = between(r, 0.5, 1)
    return element("Bend", length=length, **bend_fields(r, length, models), **errors(r))


def rectangular_bend(r: Random) -> Element:
    length = between(r, 0.5, 1)
    fields = bend_fields(r, length, CURVED_MODELS) | errors(r)
    fields |= sometimes(r, {"rbend_angle_diff": about(r, 0.02), "rbend_compensate_sagitta": 0})
    if r.random() < 0.5:
        fields |= {"rbend_model": "straight-body", "rbend_shift": about(r, 1e-3), "k1": 0, "k2": 0}
        fields |= {
            "edge_entry_active": 1,
            "edge_exit_active": 1,
            "angle": between(r, 0.01, 0.02),
            "k0": "from_h",
        }
    return element("RBend", length_straight=length, **fields)


def general_magnet(r: Random) -> Element:
    length = between(r, 0.5, 1)
    more = {"k3": about(r, 100), "k0s": about(r, 5e-4), "k1s": about(r, 0.02), "k2s": about(r, 2), "k3s": 50}
    return element("Magnet", length=length, **bend_fields(r, length, CURVED_MODELS), **more)


def multipole_edge(r: Random) -> Element:
    return element("MultipoleEdge", kn=strengths(r, 3), ks=strengths(r, 3), order=3, is_exit=r.randrange(2))


def crab_cavity(r: Random) -> Element:
    fields = {"crab_voltage": about(r, 1e4), "frequency": 2e7, "lag": about(r, 90), "phase": about(r, 1)}
    body = {"length": between(r, 0, 1)} | integration(r, DRIFT_KICK_MODELS, "num_kicks")
    return element("CrabCavity", **fields, **body)


def rf_multipole(r: Random) -> Element:
    order = r.randrange(4)
    phases = {name: [about(r, 3) for _ in range(order + 1)] for name in ("phase_n", "phase_s", "pn", "ps")}
    fields = sometimes(r, phases | {"voltage": 1e3, "phase": about(r, 3)})
    return element("RFMultipole", frequency=2e6, knl=strengths(r, order), ksl=strengths(r, order), **fields)


def sigmas(r: Random) -> tuple[float, float]:
    """Wide, tall or round."""
    width = between(r, 1e-3, 4e-3)
    return width, r.choice([width, between(r, 5e-4, 5e-3), between(r, 5e-4, 5e-3)])


def beam_beam(r: Random) -> Element:
    width, height = sigmas(r)
    shifts = {f"{name}_{axis}": about(r, 4e-3) for name in ("ref_shift", "other_beam_shift") for axis in "xy"}
    extras = shifts | {"post_subtract_px": about(r, 1e-5), "post_subtract_py": 1e-6, "scale_strength": 0.7}
    bunch = {"q0": r.choice([-1, 1]), "beta0": 0.9, "num_particles": 3e10, "Sigma_11": width**2}
    fields = {f"other_beam_{name}": value for name, value in (bunch | {"Sigma_33": height**2}).items()}
    return element("BeamBeamBiGaussian2D", **fields, **sometimes(r, extras))


def bunch_slice(r: Random, coupling: float) -> dict[str, float]:
    width, height = sigmas(r)
    sizes = {"1": width, "2": between(r, 2e-3, 4e-3), "3": height, "4": between(r, 2e-3, 4e-3)}
    fields = {"num_particles": r.choice([0, 1e10, 2e10, 3e10]), "zeta_center_star": about(r, 0.05)}
    fields |= {f"{name}_center_star": about(r, 3e-4) for name in ("x", "px", "y", "py", "pzeta")}
    for i, j in combinations_with_replacement(sizes, 2):
        correlation = 1 if i == j else about(r, 0.3) * (1 if i + j in ("12", "34") else coupling)
        fields[f"Sigma_{i}{j}_star"] = correlation * sizes[i] * sizes[j]
    return fields


def crossing(r: Random) -> Element:
    angle, plane, coupling = about(r, 0.02), about(r, 3), r.choice([0, 1])
    slices = [bunch_slice(r, coupling) for _ in range(r.randint(1, 3))]
    fields: Element = {f"slices_other_beam_{name}": [each[name] for each in slices] for name in slices[0]}
    fields |= {f"_{f.__name__}_phi": f(angle) for f in (math.sin, math.cos, math.tan)}
    fields |= {f"_{f.__name__}_alpha": f(plane) for f in (math.sin, math.cos)}
    for kind in ("ref_shift", "other_beam_shift", "post_subtract"):
        fields |= sometimes(
            r, {f"{kind}_{name}": about(r, 1e-4) for name in ("x", "px", "y", "py", "zeta", "pzeta")}
        )
    return element("BeamBeamBiGaussian3D", other_beam_q0=r.choice([-1, 1]), scale_strength=0.8, **fields)


def space_charge(r: Random) -> Element:
    width, height = sigmas(r)
    field_map = element("BiGaussianFieldMap", sigma_x=width, sigma_y=height, min_sigma_diff=1e-10)
    q, decay = r.choice([1, 0.6, 1.3]), between(r, 50, 200)
    reach = 0.99 / math.sqrt(decay * (1 - q)) if q < 1 else 0.08
    profile = element(
        "LongitudinalProfileQGaussian", number_of_particles=1e8, _q_param=q, _q_tol=1e-6, _z0=1e-4
    )
    profile |= {"_beta_param": decay, "_sqrt_beta_param": math.sqrt(decay), "_cq_param": 1.7}
    profile |= {"_support_min": -reach, "_support_max": reach}
    field_map |= sometimes(r, {"mean_x": about(r, 1e-3), "mean_y": about(r, 1e-3)})
    return element("SpaceChargeBiGaussian", length=2.0, fieldmap=field_map, longitudinal_profile=profile)


def sliced(make: Maker) -> Maker:
    return lambda r: make(r) | {"slicing": r.choice(["thin", "thick"])}


def slices_of(name: str, parent: Element, slicing: str) -> list[Element]:
    kind = parent["__class__"]
    length = parent["length_straight" if kind == "RBend" else "length"]
    pieces = [("ThickSlice", 0.3), ("ThickSlice", 0.7)]
    if kind == "Drift":
        return [element("DriftSlice", parent_name=name, weight=weight) for _, weight in pieces]
    if slicing == "thin" and kind != "UniformSolenoid":
        pieces = [
            ("DriftSlice", 0.2),
            ("ThinSlice", 0.5),
            ("DriftSlice", 0.6),
            ("ThinSlice", 0.5),
            ("DriftSlice", 0.2),
        ]
    slices, offset = [], 0.0
    for prefix, weight in pieces:
        slices.append(element(prefix + kind, parent_name=name, weight=weight, slice_offset=offset))
        offset += 0 if prefix == "ThinSlice" else weight * length
    if kind in ("Multipole", "Cavity", "CrabCavity"):
        return slices
    entry = element(f"ThinSlice{kind}Entry", parent_name=name)
    return [entry, *slices, element(f"ThinSlice{kind}Exit", parent_name=name, slice_offset=length)]


def tilted_a_little(r: Random) -> Element:
    return shifted(r) | {"rot_s_rad": about(r, 2e-3)}


def misaligned_bend(r: Random) -> Element:
    return misaligned(r) | {"rot_s_rad": about(r, 1), "rot_y_rad": about(r, 5e-4)}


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
    "straight": [
        *(quadrupole, sextupole, octupole, solenoid, older_solenoid, multipole_edge),
        lambda r: element("Quadrupole", length=4.0, k1=about(r, 0.02)),
        lambda r: kicker(r) | integration(r, STRAIGHT_MODELS) | {"hxl": 1e-4, "knl": [1e-4, 0.01], "ksl": []},
        *(placed(make, place) for make in (quadrupole, sextupole) for place in (shifted, misaligned)),
    ],
    "bends": [partial(bend, models=[model]) for model in CURVED_MODELS],
    "rectangular": [
        *(rectangular_bend, rectangular_bend, general_magnet),
        lambda r: dipole_edge(r) | {"model": "full"},
        *(placed(make, place) for make in (bend, rectangular_bend) for place in (shifted, misaligned_bend)),
    ],
    "slices": [
        *map(sliced, (quadrupole, sextupole, octupole, solenoid, long_cavity, crab_cavity, bend)),
        sliced(rectangular_bend),
        sliced(lambda r: kicker(r) | {"knl": strengths(r, 2, 3e-5), "ksl": strengths(r, 2, 3e-5)}),
        sliced(lambda r: element("Drift", length=0.5, model=r.choice(["exact", "adaptive"]))),
        sliced(placed(quadrupole, misaligned)),
        sliced(placed(bend, tilted_a_little)),
    ],
    "bunches": [crab_cavity, rf_multipole, placed(rf_multipole, shifted), beam_beam, crossing, space_charge],
}


def lattice(family: str, seed: int) -> dict[str, Any]:
    """Focusing cells with each of the family's elements once or twice, in a random order."""
    r = Random(f"{family} {seed}")
    elements = {
        "drift": element("Drift", length=1.0),
        "focus": element("Multipole", knl=[0, 0.35]),
        "defocus": element("Multipole", knl=[0, -0.35]),
        "marker": element("Marker"),
    }
    names = ["marker"]
    makers = FAMILIES[family] * (1 if len(FAMILIES[family]) > 10 else 2)
    for i, make in enumerate(r.sample(makers, len(makers))):
        name = f"e{i}"
        elements[name] = make(r)
        parts = {f"{name}.copy": element("Replica", parent_name=name)} if i % 3 == 0 else {}
        if slicing := elements[name].pop("slicing", None):
            parts = {f"{name}..{j}": part for j, part in enumerate(slices_of(name, elements[name], slicing))}
        elements |= parts
        names += ["defocus" if i % 2 else "focus", "drift", *(parts or [name]), "drift"]
    line: dict[str, Any] = {"elements": elements, "element_names": names}
    # Xtrack takes long to compile for settings other than its own.
    if seed == 3 and family in ("drifts", "slices"):
        line["config"] = {"XTRACK_GLOBAL_XY_LIMIT": 0.05, "XTRACK_USE_EXACT_DRIFTS": True}
    reference = [PROTON, LEAD_ION, SLOW_ANTIPROTON, ELECTRON][seed % 4]
    return line | {"particle_ref": reference}


def particles(seed: int, count: int) -> list[list[float]]:
    """From the axis out to where many are lost."""
    r = Random(seed)
    sizes = [1e-2, 1.5e-3, 1e-2, 1.5e-3, 0.1, 1.2e-3]
    return [[about(r, size * i / count) for size in sizes] for i in range(count)]
