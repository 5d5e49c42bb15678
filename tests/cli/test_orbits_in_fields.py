"""Stars and tracers near the centre of a field."""

import numpy as np
import pytest
import rebound
from command import diagnostics, last_stars, snapshots, stars, write

POINT_MASS = "field={kind='point_mass',mass=1}"


def star_and_tracer(e):
    """A light star on a circle, and a tracer at the apocentre of an orbit with a = 2."""
    speed = np.sqrt((1 - e) / (1 + e) / 2)
    rows = [[1e-6, 0, 0, 30, 0, 30**-0.5, 0], [0, -2 * (1 + e), 0, 0, 0, -float(speed), 0]]
    return write("tracer.toml", f'cluster = {{model = "stars", stars = {rows}}}')


@pytest.mark.parametrize("tolerance", ["default", 1e-6])
@pytest.mark.parametrize("e", [0.5, 0.99, 0.9999])
def test_a_tracer_keeps_its_orbit_round_a_point_mass(cli, e, tolerance):
    done = cli.run(star_and_tracer(e), POINT_MASS, "run.end=72", f"run.tolerance={tolerance}")
    r, v = (last_stars()[name][1] for name in ("Coordinates", "Velocities"))
    assert 1 / (2 / np.linalg.norm(r) - v @ v) == pytest.approx(2, rel=1e-4)
    vector = np.cross(v, np.cross(r, v)) - r / np.linalg.norm(r)
    assert np.linalg.norm(vector) == pytest.approx(e, abs=1e-4)
    assert "warning" not in done.stderr


@pytest.mark.parametrize("e", [1, 1 - 1e-12])
def test_a_tracer_that_hits_a_point_mass_comes_back(cli, e):
    cli.run(star_and_tracer(e), POINT_MASS, f"run.end={2 * np.pi * 2**1.5}")
    assert last_stars()["Coordinates"][1] == pytest.approx([-4, 0, 0], abs=1e-5)


def test_a_point_mass_tears_up_a_binary_that_was_averaged(cli):
    """Twenty binaries lie far apart. The first dives to a tenth of its tidal radius."""
    mass, a = 1e-3, 1e-4
    pericentre = a / (2 * mass) ** (1 / 3) / 10
    rows = []
    for k in range(20):
        r, out = 1 + k / 10, np.array([np.cos(k), np.sin(k), 0])
        ahead = np.cross([0, 0, 1], out) * (r**-0.5 if k else np.sqrt(2 * pericentre))
        for side in (-0.5, 0.5):
            speed = side * np.sqrt(2 * mass / a)
            rows.append([mass, *(r * out + [0, 0, side * a]), *(ahead + speed * out)])
    scenario = f'cluster = {{model = "stars", stars = {np.array(rows).tolist()}}}'
    cli.run(write("dive.toml", scenario), POINT_MASS, "run.end=1.25")
    positions = last_stars()["Coordinates"]
    widths = np.linalg.norm(positions[::2] - positions[1::2], axis=1)
    assert widths[0] > 100 * a
    assert widths[1:] == pytest.approx(a, rel=1e-3)


def test_a_crowd_round_a_point_mass_follows_ias15(cli):
    cli.run("core-collapse", "cluster.n=100", "field={kind='point_mass',mass=0.3}", "run.end=0.25")
    start = stars(snapshots()[0])
    simulation = rebound.Simulation()
    for m, (x, y, z), (vx, vy, vz) in zip(
        start["Masses"], start["Coordinates"], start["Velocities"], strict=True
    ):
        simulation.add(m=m, x=x, y=y, z=z, vx=vx, vy=vy, vz=vz)
    simulation.add(m=0.3)

    def hold_the_centre(_):
        centre = simulation.particles[100]
        centre.ax = centre.ay = centre.az = 0

    simulation.additional_forces = hold_the_centre
    simulation.integrate(0.25)
    expected = [star.xyz for star in simulation.particles[:100]]
    assert np.median(np.linalg.norm(last_stars()["Coordinates"] - expected, axis=1)) < 1e-6
    assert np.abs(diagnostics()["energy_error"]).max() < 5e-6
