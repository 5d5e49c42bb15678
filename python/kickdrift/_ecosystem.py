"""Snapshots as other libraries' objects. None of those libraries is needed until it is used."""

from __future__ import annotations

import importlib
import os
from typing import TYPE_CHECKING, Any

import numpy as np

from . import _compiled, _units
from ._errors import InputError
from ._format import bounding_box, id_words
from ._types import Floats

if TYPE_CHECKING:
    from ._snapshot import Snapshot


def optional(module: str, extra: str | None = None) -> Any:
    """`extra` is the one of kickdrift's that installs it."""
    try:
        return importlib.import_module(module)
    except ModuleNotFoundError as error:
        package = module.partition(".")[0]
        wanted = f"'kickdrift[{extra}]'" if extra else package
        raise ModuleNotFoundError(f"this needs {package}: pip install {wanted}") from error


def further_columns(stars: Snapshot) -> dict[str, Any]:
    names = ["potential", "bound", "component", "stellar_type", "stellar_type_name"]
    names += ["stellar_radius", "luminosity", "temperature", "initial_mass"]
    names += ["core_mass", "rotation_period", "mass_transfer_rate"]
    columns = {name: getattr(stars, name) for name in names}
    return {name: column for name, column in columns.items() if column is not None}


def to_pandas(stars: Snapshot) -> Any:
    pandas = optional("pandas")
    phase = zip(
        ("x", "y", "z", "vx", "vy", "vz"), (*stars.position.T, *stars.velocity.T), strict=True
    )
    columns = {"mass": stars.mass, **dict(phase), **further_columns(stars)}
    if stars.spin is not None:
        columns |= dict(zip(("spin_x", "spin_y", "spin_z"), stars.spin.T, strict=True))
    return pandas.DataFrame(columns, index=pandas.Index(stars.ids, name="id"))


def to_astropy(stars: Snapshot) -> Any:
    from astropy import units as u
    from astropy.table import QTable

    speed = u.km / u.s
    units = {"mass": u.Msun, "position": u.pc, "velocity": speed, "potential": speed**2}
    units |= {"stellar_radius": u.Rsun, "luminosity": u.Lsun}
    units |= {"temperature": u.K, "initial_mass": u.Msun, "core_mass": u.Msun}
    units |= {"rotation_period": u.day, "mass_transfer_rate": u.Msun / u.yr}
    columns = {"id": stars.ids, "mass": stars.mass, "position": stars.position}
    columns |= {"velocity": stars.velocity, **further_columns(stars)}
    if stars.spin is not None:
        columns["spin"] = stars.spin
    for name in units.keys() & columns.keys():
        columns[name] = columns[name] * (units[name] if stars.units.physical else u.one)
    time = stars.time * (u.Myr if stars.units.physical else u.one)
    return QTable(columns, meta={"time": time})


def galactocentric_frame(sun: Floats, sun_velocity: Floats) -> tuple[Any, Floats]:
    """astropy's frame for this Sun, and the rotation from the galaxy's axes to that frame's."""
    from astropy import coordinates
    from astropy import units as u

    # astropy puts the Sun on the negative x axis, so the galaxy is turned until it is there.
    cos, sin = -sun[:2] / np.hypot(*sun[:2])
    turn = np.array([[cos, sin, 0], [-sin, cos, 0], [0, 0, 1]])
    frame = coordinates.Galactocentric(
        galcen_distance=np.linalg.norm(sun) * u.pc,
        z_sun=sun[2] * u.pc,
        galcen_v_sun=turn @ sun_velocity * u.km / u.s,
    )
    return frame, turn


def sun_at_its_time(stars: Snapshot) -> Any:
    """The Sun's position and velocity, on its own orbit in the run's galaxy."""
    today = np.array([stars.sun, stars.sun_velocity])
    if stars.time == 0:
        return today
    if not stars.scenario:
        raise InputError(
            f"these stars are at {stars.time:g} Myr, and have no scenario whose field would say "
            "where the Sun is then; give their distance, or write them with time=0"
        )
    folder = os.fsencode(stars.folder or "")
    return _compiled.module().sun_at(stars.scenario, folder, today, stars.time)


def to_skycoord(stars: Snapshot) -> Any:
    if not stars.units.physical or stars.sun is None or stars.sun_velocity is None:
        raise InputError("these stars have no place in the sky: the run needs a [cluster.orbit]")
    from astropy import coordinates
    from astropy import units as u

    frame, turn = galactocentric_frame(*sun_at_its_time(stars))
    stars = stars.galactocentric()
    velocity = coordinates.CartesianDifferential(turn @ stars.velocity.T * u.km / u.s)
    points = coordinates.CartesianRepresentation(
        turn @ stars.position.T * u.pc, differentials=velocity
    )
    return coordinates.SkyCoord(frame.realize_frame(points)).icrs


def to_pynbody(stars: Snapshot) -> Any:
    pynbody = optional("pynbody")
    speed = pynbody.units.Unit("km s^-1")
    if not stars.units.physical:
        speed *= _units.NOMINAL_VELOCITY_IN_CM_PER_S / _units.KM_IN_CM
    result = pynbody.new(star=len(stars))
    arrays = [("pos", stars.position, "pc"), ("vel", stars.velocity, speed)]
    arrays += [("mass", stars.mass, "Msol"), ("eps", np.full(len(stars), stars.softening), "pc")]
    if stars.potential is not None:
        arrays.append(("phi", stars.potential, speed**2))
    for name, array, unit in arrays:
        result[name] = array
        result[name].units = unit
    result["iord"] = stars.ids
    myr = _units.time_in_myr(stars.time, stars.units.physical)
    result.properties["time"] = myr * pynbody.units.Unit("Myr")
    return result


def to_yt(stars: Snapshot) -> Any:
    fields = {"particle_index": stars.ids, "particle_mass": stars.mass, **id_words(stars.ids)}
    for k, axis in enumerate("xyz"):
        fields[f"particle_position_{axis}"] = stars.position[:, k]
        fields[f"particle_velocity_{axis}"] = stars.velocity[:, k]
    speed = _units.velocity_in_cm_per_s(stars.units.physical)
    return optional("yt").load_particles(
        {("PartType4", name): array for name, array in fields.items()},
        length_unit=(_units.PARSEC_IN_CM, "cm"),
        mass_unit=(_units.SOLAR_MASS_IN_G, "g"),
        velocity_unit=(speed, "cm/s"),
        time_unit=(_units.PARSEC_IN_CM / speed, "s"),
        sim_time=_units.time_in_file_units(stars.time, stars.units.physical),
        bbox=bounding_box(stars.position),
        periodicity=(False, False, False),
    )
