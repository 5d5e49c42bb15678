"""Scattering experiments: a binary meets a single star or another binary."""

import warnings
from dataclasses import dataclass, field
from typing import Any, Literal

import numpy as np
from numpy.typing import ArrayLike, NDArray

from . import _compiled, _units
from ._errors import InputError
from ._given import finite_array, unit_system
from ._types import Floats

MOST_ENCOUNTERS = 10_000_000
AU_IN_PC = 1.495978707e13 / _units.PARSEC_IN_CM
GRAVITY = _units.gravitational_constant(physical=True)

# G; the units of mass, length and velocity; and that length over that velocity in the unit of time.
UNIT_SYSTEMS = {
    "nbody": (1.0, "", "", "", 1.0),
    "Msun,pc,km/s": (GRAVITY, "Msun", "pc", "km/s", _units.PC_PER_KM_S_IN_MYR),
    "Msun,au,km/s": (
        *(GRAVITY / AU_IN_PC, "Msun", "au", "km/s"),
        1e6 * AU_IN_PC * _units.PC_PER_KM_S_IN_MYR,
    ),
}


@dataclass(frozen=True, eq=False, repr=False, kw_only=True)
class Scattering:
    """Arrays with one row an encounter, in the units that `scatter` was given.

    Stars 0 and 1 began as the binary. The intruder is star 2, or the binary of 2 and 3.

    Each `outcome` is the first of these that applies:

    - `unresolved`: `max_steps` ran out. The stars are where they had got to, and have no orbits.
    - `merger`: stars have collided or spiralled in.
    - `triple`: a stable hierarchy is left.
    - `exchange`: a binary has a new partner.
    - `ionisation`: a binary has been broken up.
    - `flyby`: the binaries have kept their stars.

    `energy_error` leaves out what collisions and gravitational waves have taken. The second of two
    stars that have merged is at NaN.
    """

    outcome: NDArray[np.str_]
    """One of flyby, exchange, ionisation, triple, merger and unresolved."""
    binary: NDArray[np.int64]
    """The two stars of the tightest binary that is left, or -1."""
    semi_major_axis: Floats
    eccentricity: Floats
    other_binary: NDArray[np.int64]
    """The same for a second binary, or for a triple's outer orbit, on which the inner binary goes
    by its first star."""
    other_semi_major_axis: Floats
    other_eccentricity: Floats
    speed: Floats
    """At infinity, where just two bodies or multiples part."""
    time: Floats
    """That the encounter took, in Myr with pc and in years with au."""
    energy_error: Floats
    """Over the binaries' binding energy and the kinetic energy at infinity, at the start."""

    mass: Floats
    """At the end. Of two stars that have merged the first has all, and the second has 0."""
    position: Floats
    velocity: Floats
    initial_position: Floats
    initial_velocity: Floats
    impact_parameter: Floats
    max_impact_parameter: Floats | None
    """None if the impact parameters were given, and not drawn."""
    _outcomes: tuple[str, ...] = field(default=())

    def __len__(self) -> int:
        return len(self.outcome)

    def __repr__(self) -> str:
        names, counts = np.unique(self.outcome, return_counts=True)
        tally = ", ".join(f"{count} {name}" for name, count in zip(names, counts, strict=True))
        return f"<Scattering of {len(self)} encounters: {tally}>"

    def cross_section(self, which: str | ArrayLike) -> tuple[float, float]:
        """The area for an outcome, or for a mask over the encounters, and its error.

        The error is one standard deviation, or one encounter's worth if none counts. The area of
        those that are unresolved is added to it in quadrature.

        It warns if the chosen encounters reach the rim of the disc of impact parameters.
        """
        if self.max_impact_parameter is None:
            raise InputError("a cross section needs impact parameters that are drawn, not given")
        if isinstance(which, str) and which not in self._outcomes:
            raise InputError(f"there is no outcome {which!r}; they are {', '.join(self._outcomes)}")
        counts = self.outcome == which if isinstance(which, str) else np.asarray(which)
        if counts.dtype != bool or counts.shape != (len(self),):
            raise InputError(f"give an outcome's name, or a mask of the shape ({len(self)},)")
        if np.any(counts & (self.impact_parameter > 0.97 * self.max_impact_parameter)):
            warnings.warn(
                "such encounters reach max_impact_parameter, so this is only a lower limit",
                RuntimeWarning,
                stacklevel=2,
            )
        area = np.pi * self.max_impact_parameter**2
        spread = np.std(area * counts) / np.sqrt(len(self)) or area.mean() / len(self)
        unknown = np.mean(area * (~counts & (self.outcome == "unresolved")))
        return float(np.mean(area * counts)), float(np.hypot(spread, unknown))


def scatter(
    masses: ArrayLike,
    semi_major_axis: ArrayLike,
    speed: ArrayLike,
    *,
    count: int | None = None,
    eccentricity: ArrayLike | Literal["thermal"] = 0.0,
    other_semi_major_axis: ArrayLike | None = None,
    other_eccentricity: ArrayLike | Literal["thermal"] = 0.0,
    impact_parameter: ArrayLike | None = None,
    max_impact_parameter: ArrayLike | None = None,
    radii: ArrayLike | None = None,
    relativity: bool = False,
    units: Literal["nbody", "Msun,pc,km/s", "Msun,au,km/s"] = "nbody",
    seed: int = 0,
    max_steps: int = 1_000_000,
    threads: int | None = None,
) -> Scattering:
    """Throw a star or a binary at a binary `count` times, and follow each until it is resolved.

    It uses all the cores unless `threads` says otherwise, releases the GIL and stops on Ctrl-C. Any
    physical value may have a row for each encounter, which then gives the count. Otherwise `count`
    is 1000, and may be up to 10 million. An encounter's result depends on its values, its row and
    the `seed`, and not on the count or the threads.

    - `masses` are those of the binary's stars and then of the intruder: three, or four with
      `other_semi_major_axis`, which makes the intruder a binary.
    - `speed` is the relative speed at infinity.
    - `eccentricity="thermal"` draws from f(e) = 2e, up to the value at which the stars would touch.
      Orientations and phases are random.
    - Impact parameters fill a disc of the radius `max_impact_parameter` evenly. The default disc
      brings pericentres out to three times the binary's apocentre, or the sum of both binaries',
      and further for a massive intruder. A smaller disc is faster for fast intruders. Changes of
      eccentricity reach much further, and need a larger one.
    - `impact_parameter` gives them instead. There is then no cross section.
    - With `radii`, stars that touch become one, with the sum of their masses and radii.
    - `relativity` adds precession, gravitational waves and mergers, without recoil. It needs
      physical `units`.
    - After `max_steps`, by default about 20,000 orbits, an encounter is unresolved.

    An encounter that would start over 1e10 times the binary's size away is refused.
    """
    system = unit_system(units, UNIT_SYSTEMS)
    if relativity and system == "nbody":
        raise InputError('relativity needs physical units, such as units="Msun,au,km/s"')
    if impact_parameter is not None and max_impact_parameter is not None:
        raise InputError("give impact_parameter or max_impact_parameter, but not both")
    gravity, mass_unit, length_unit, velocity_unit, time_unit = UNIT_SYSTEMS[system]
    stars = 3 if other_semi_major_axis is None else 4
    if stars == 3 and not np.array_equal(other_eccentricity, 0):
        raise InputError("other_eccentricity needs other_semi_major_axis")

    rows = Rows(count)
    mass = rows.take("masses", masses, mass_unit, stars=stars)
    radius = rows.take("radii", 0 if radii is None else radii, length_unit, stars=stars, least=0)
    axes = [rows.take("semi_major_axis", semi_major_axis, length_unit)]
    shapes = [rows.take_eccentricity("eccentricity", eccentricity)]
    if stars == 4:
        axes.append(rows.take("other_semi_major_axis", other_semi_major_axis, length_unit))
        shapes.append(rows.take_eccentricity("other_eccentricity", other_eccentricity))
    v = rows.take("speed", speed, velocity_unit)
    b, b_max = (
        None if value is None else rows.take(name, value, length_unit, least=least)
        for name, value, least in [
            ("impact_parameter", impact_parameter, 0),
            ("max_impact_parameter", max_impact_parameter, 1e-30),
        ]
    )
    if relativity and np.any(v > _units.SPEED_OF_LIGHT / 10):
        raise InputError("speed is over a tenth of that of light, where the relativity fails")
    seed = _compiled.whole_number("seed", seed, 0, 2**64 - 1)
    max_steps = _compiled.whole_number("max_steps", max_steps, 1, 2**63)
    module = _compiled.module()
    threads = module.usable_cores() if threads is None else threads
    threads = _compiled.whole_number("threads", threads, 1, 1024)

    # A row of draws for each encounter, so that a larger count begins with the same ones.
    count = rows.count or 1000
    draws = np.random.default_rng(seed).random((count, 11)).T
    gm = np.broadcast_to(gravity * mass, (count, stars))
    radius = np.ascontiguousarray(np.broadcast_to(radius, gm.shape))
    bodies = []
    for k, (a, e) in enumerate(zip(axes, shapes, strict=True)):
        pair, own = slice(2 * k, 2 * k + 2), draws[1 + 5 * k : 6 + 5 * k]
        touching = 1 - radius[:, pair].sum(axis=1) / a  # The eccentricity at which they would.
        if np.any(touching <= (0 if e is None else e)):
            raise InputError(
                f"with these radii, stars {2 * k} and {2 * k + 1} touch on their orbit"
            )
        drawn = touching * np.sqrt(own[0])
        bodies.append(Body.binary(gm[:, pair], a, drawn if e is None else e, own[1:]))
    if stars == 3:
        bodies.append(Body.single(gm[:, 2]))
    if b is None:
        b_max = widest_impact(bodies, v) if b_max is None else np.full(count, b_max)
        b = b_max * np.sqrt(draws[0])
    position, velocity = approach(bodies, v, b, module.final_tide)

    options = (radii is not None, bool(relativity), max_steps, threads)
    found = module.scatter(np.ascontiguousarray(gm), radius, position, velocity, *options)
    pairs, elements = found["pairs"].reshape(count, 2, 2), found["elements"].reshape(count, 2, 2)
    reduced = bodies[0].gm * bodies[1].gm / gm.sum(axis=1)
    energy = bodies[0].binding + bodies[1].binding + reduced * v**2 / 2
    final_gm = found["gm"].reshape(gm.shape)
    is_gone = (final_gm == 0)[..., None]
    return Scattering(
        outcome=np.array(module.outcomes)[found["outcome"]],
        binary=pairs[:, 0],
        semi_major_axis=elements[:, 0, 0],
        eccentricity=elements[:, 0, 1],
        other_binary=pairs[:, 1],
        other_semi_major_axis=elements[:, 1, 0],
        other_eccentricity=elements[:, 1, 1],
        speed=found["speed"],
        time=found["time"] * time_unit,
        energy_error=found["energy_change"] / energy,
        mass=final_gm / gm * mass,
        position=np.where(is_gone, np.nan, found["position"].reshape(position.shape)),
        velocity=np.where(is_gone, np.nan, found["velocity"].reshape(position.shape)),
        initial_position=position,
        initial_velocity=velocity,
        impact_parameter=np.full(count, b),
        max_impact_parameter=b_max,
        _outcomes=tuple(module.outcomes),
    )


class Rows:
    """Checks values that are given once for all the encounters, or once for each."""

    def __init__(self, count: int | None) -> None:
        self.count = count
        if count is not None:
            self.count = _compiled.whole_number("count", count, 1, MOST_ENCOUNTERS)

    def take(
        self, name: str, value: Any, unit: str, stars: int = 0, least: float = 1e-30
    ) -> Floats:
        array = finite_array(name, value, unit, None)
        row = (stars,) if stars else ()
        if array.ndim == len(row) + 1 and self.count is None:
            self.count = _compiled.whole_number(f"len({name})", len(array), 1, MOST_ENCOUNTERS)
        if array.shape not in ((), row, (self.count, *row)):
            advice = "; a fourth star goes with other_semi_major_axis" if stars else ""
            needed = f"{stars} values" if stars else "one value"
            raise InputError(
                f"{name} has the shape {array.shape}, but needs {needed},"
                f" or that for each of {self.count or 'the'} encounters{advice}"
            )
        if np.any(array < least) or np.any(array > 1e30):
            raise InputError(f"{name} must be from {least:g} to 1e30")
        return array

    def take_eccentricity(self, name: str, value: Any) -> Floats | None:
        """None stands for a thermal distribution."""
        if isinstance(value, str):
            if value != "thermal":
                raise InputError(f'{name} is {value!r}, but must be a number or "thermal"')
            return None
        eccentricity = self.take(name, value, "", least=0)
        if np.any(eccentricity >= 1):
            raise InputError(f"{name} must be under 1")
        return eccentricity


@dataclass(frozen=True)
class Body:
    """A star or a binary in each encounter, with its stars about its centre of mass."""

    gm: Floats
    position: Floats
    velocity: Floats
    apocentre: Floats
    binding: Floats
    """Times G."""

    @staticmethod
    def single(gm: Floats) -> "Body":
        at_rest = np.zeros((len(gm), 1, 3))
        return Body(gm, at_rest, at_rest, 0 * gm, 0 * gm)

    @staticmethod
    def binary(gm: Floats, a: Floats, e: Floats, draws: Floats) -> "Body":
        """At a random time, and turned at random."""
        total = gm.sum(axis=1)
        anomaly = eccentric_anomaly(2 * np.pi * draws[0], e)
        cosine, sine, squash = np.cos(anomaly), np.sin(anomaly), np.sqrt((1 - e) * (1 + e))
        toward, ahead = random_plane(draws[1:])
        separation = a * ((cosine - e) * toward + squash * sine * ahead)
        motion = np.sqrt(total / a) / (1 - e * cosine) * (squash * cosine * ahead - sine * toward)
        share = (np.column_stack([-gm[:, 1], gm[:, 0]]) / total[:, None])[..., None]
        position, velocity = share * separation.T[:, None], share * motion.T[:, None]
        return Body(total, position, velocity, a * (1 + e), gm.prod(axis=1) / (2 * a))


def eccentric_anomaly(mean_anomaly: Floats, e: Floats) -> Floats:
    """Kepler's equation, by Newton's method from Danby's start."""
    anomaly: Floats = mean_anomaly + 0.85 * e * np.sign(np.pi - mean_anomaly)
    for _ in range(8 if np.any(e) else 0):
        anomaly -= (anomaly - e * np.sin(anomaly) - mean_anomaly) / (1 - e * np.cos(anomaly))
    return anomaly


def random_plane(draws: Floats) -> tuple[Floats, Floats]:
    """Two unit vectors at right angles, of the shape (3, N), with no preferred direction."""
    z, longitude, turn = 2 * draws[0] - 1, 2 * np.pi * draws[1], 2 * np.pi * draws[2]
    across, cosine, sine = np.sqrt(1 - z**2), np.cos(longitude), np.sin(longitude)
    east, south = np.array([-sine, cosine, 0 * z]), np.array([z * cosine, z * sine, -across])
    return np.array([across * cosine, across * sine, z]), np.cos(turn) * east + np.sin(turn) * south


def widest_impact(bodies: list[Body], speed: Floats) -> Floats:
    """That which brings the pericentre to three apocentres, or more for a heavy intruder."""
    gm = bodies[0].gm + bodies[1].gm
    pericentre = sum(
        3 * each.apocentre * np.cbrt(np.maximum(gm / each.gm - 1, 1)) for each in bodies
    )
    return np.asarray(np.sqrt(pericentre * (pericentre + 2 * gm / speed**2)))


def approach(bodies: list[Body], speed: Floats, b: Floats, tide: float) -> tuple[Floats, Floats]:
    """All the stars, with the two bodies on a hyperbola in the x-y plane where the tide is weak."""
    target, intruder = bodies
    gm = target.gm + intruder.gm
    axis = gm / speed**2
    distance = 2 * b**2 / (axis + np.hypot(axis, b))  # Twice the pericentre.
    for each in bodies:
        strength = np.maximum(2 * (gm / each.gm - 1), 1)
        distance = np.maximum(distance, each.apocentre * np.cbrt(strength / tide))
    if any(np.any((each.apocentre > 0) & (each.apocentre < 1e-10 * distance)) for each in bodies):
        raise InputError(
            "the encounter would start over 1e10 times a binary's size away, where rounding spoils"
            " its orbit; lessen the impact parameter, or the ratio of the masses or of the sizes"
        )
    across = b * speed / distance
    inward = np.sqrt(speed**2 + 2 * gm / distance - across**2)
    separation = np.column_stack([distance, 0 * gm, 0 * gm])[:, None]
    motion = np.column_stack([-inward, across, 0 * gm])[:, None]
    shares = [(-intruder.gm / gm)[:, None, None], (target.gm / gm)[:, None, None]]
    placed = list(zip(bodies, shares, strict=True))
    position = np.concatenate([each.position + share * separation for each, share in placed], 1)
    velocity = np.concatenate([each.velocity + share * motion for each, share in placed], 1)
    return np.ascontiguousarray(position), np.ascontiguousarray(velocity)
