"""A few stars in Msun, pc and km/s, and what becomes of them."""

import csv
from pathlib import Path

import numpy as np
from command import write

PC_IN_KM = 3.0856775814913674e13
G = 1.32712440e11 / PC_IN_KM
C = 299792.458
AU = 1.495978707e8 / PC_IN_KM
RSUN = 6.957e5 / PC_IN_KM
MYR = 3.15576e13 / PC_IN_KM


def given(rows):
    rows = np.asarray(rows, dtype=float).tolist()
    return write(
        "stars.toml", f'[cluster]\nmodel = "stars"\nunits = "Msun,pc,km/s"\nstars = {rows}'
    )


def pair(m1, m2, separation, velocity):
    relative = np.append(separation, velocity) / (m1 + m2)
    return np.array([[m1, *(-m2 * relative)], [m2, *(m1 * relative)]])


def binary(m1, m2, a, e=0.0, inclination=0.0):
    """At the apocentre, on the x axis."""
    speed = np.sqrt(G * (m1 + m2) / a * (1 - e) / (1 + e))
    direction = np.array([0, np.cos(inclination), np.sin(inclination)])
    return pair(m1, m2, [a * (1 + e), 0, 0], speed * direction)


def flyby(m1, m2, pericentre, speed_at_infinity, distance):
    gm = G * (m1 + m2)
    across = pericentre * np.sqrt(speed_at_infinity**2 + 2 * gm / pericentre) / distance
    inward = np.sqrt(speed_at_infinity**2 + 2 * gm / distance - across**2)
    return pair(m1, m2, [distance, 0, 0], [-inward, across, 0])


def with_third(inner, mass, a):
    """On a circle in the xy plane."""
    centre, third = binary(inner[:, 0].sum(), mass, a)
    return np.vstack([inner + [0, *centre[1:]], third])


def among_others(rows):
    """Beside a cluster of light stars, so that the pair is one group of many."""
    rng = np.random.default_rng(1)
    others = np.column_stack([np.full(60, 0.5), rng.normal(size=(60, 6)) * np.repeat([1, 0.15], 3)])
    return np.vstack([rows, others])


def eccentricity_vector(stars):
    """Of the first two stars."""
    r = (
        np.diff(stars["Coordinates"][:2], axis=0)[0]
        + np.diff(stars["CoordinatesLow"][:2], axis=0)[0]
    )
    v = np.diff(stars["Velocities"][:2], axis=0)[0]
    gm = G * stars["Masses"][:2].sum()
    a = 1 / (2 / np.linalg.norm(r) - v @ v / gm)
    return a, np.cross(v, np.cross(r, v)) / gm - r / np.linalg.norm(r)


def elements(stars):
    a, vector = eccentricity_vector(stars)
    return a, np.linalg.norm(vector)


def events(kind=None, folder="out"):
    with Path(folder, "events.csv").open() as file:
        rows = [row for row in csv.DictReader(file) if kind in (None, row["kind"])]
    return [
        {k: v if k in ("kind", "cause") else float(v or "nan") for k, v in row.items()}
        for row in rows
    ]
