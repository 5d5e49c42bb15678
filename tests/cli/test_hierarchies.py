"""Stable triples and quadruples at a cluster's tolerance, which follows no inner orbit."""

import numpy as np
import pytest
import rebound
from orbits import AU, among_others, binary, with_third

import kickdrift


def triple(companion, third, outer, eccentricity, degrees):
    """Round a star of unit mass, with an inner orbit of unit size."""
    system = rebound.Simulation()
    system.add(m=1)
    system.add(m=companion, a=1, e=0.05, inc=np.radians(degrees), omega=0.7, f=1)
    system.add(m=third, a=outer, e=eccentricity, f=np.pi)
    system.move_to_com()
    return [[body.m, *body.xyz, *body.vxyz] for body in system.particles]


def orbit_of(stars, first, second):
    """The semi-major axis and the eccentricity."""
    gm = stars.mass[first] + stars.mass[second]
    r = stars.position[second] - stars.position[first]
    v = stars.velocity[second] - stars.velocity[first]
    vector = np.cross(v, np.cross(r, v)) / gm - r / np.linalg.norm(r)
    return 1 / (2 / np.linalg.norm(r) - v @ v / gm), np.linalg.norm(vector)


def history(rows, times, *pairs):
    cluster = {"model": "stars", "stars": rows}
    simulation = kickdrift.Simulation({"cluster": cluster, "run": {"tolerance": 1e-6}}, threads=1)
    orbits = []
    for time in times:
        simulation.advance_to(time)
        orbits.append([orbit_of(simulation.stars, *pair) for pair in pairs])
    return np.array(orbits).transpose(1, 2, 0)


# The first peaks are from REBOUND's IAS15, which takes 5 to 35 s for each. The time is the mean
# over the top quarter of the peak, weighted by the excess. The fourth's e swings by 0.01 within an
# outer orbit, and its peak is that of the mean over one, which the rings stand for.
@pytest.mark.parametrize(
    ("system", "time", "peak"),
    [
        ((0, 1, 20, 0, 70), 17293, 0.8992),
        ((1, 1, 20, 0, 70), 24160, 0.8607),
        ((0.5, 1, 20, 0.4, 65), 17072, 0.8082),
        ((0, 1, 26, 0.5, 60), 28671, 0.7597),
        ((0.3, 2, 30, 0.6, 110), 17589, 0.9167),
        ((1, 3, 40, 0.3, 80), 53370, 0.9691),
    ],
)
def test_kozai_cycles_peak_when_and_where_ias15_does(system, time, peak):
    times = time * np.linspace(0.7, 1.3, 200)
    ((_, e),) = history(triple(*system), times, (0, 1))
    assert e.max() == pytest.approx(peak, rel=0.01)
    excess = np.clip(e - 0.75 * e.max(), 0, None)
    assert excess[0] == excess[-1] == 0
    assert np.average(times, weights=excess) == pytest.approx(time, rel=0.01)


@pytest.mark.filterwarnings("error")
def test_an_outer_orbit_that_is_nearly_a_parabola_does_not_stall():
    """Steps of equal length would need 1e8 for each of its turns."""
    size, eccentricity = 1e7, 1 - 1e-5
    end = 10 * 2 * np.pi * np.sqrt(size**3 / 3)
    rows = triple(1, 1, size, eccentricity, 20)
    ((a, e),) = history(rows, [end], (0, 1))
    assert (a[0], e[0]) == (pytest.approx(1, rel=1e-3), pytest.approx(0.05, abs=0.01))


@pytest.mark.parametrize("system", [(0.2, 0.035, 160, 0.947, 30), (1, 1, 300, 0.95, 70)])
def test_an_eccentric_outer_orbit_keeps_its_size(system):
    """The inner orbit is too fast to trade energy with it, but holds hundreds of times as much."""
    companion, third, size = system[:3]
    period = 2 * np.pi * np.sqrt(size**3 / (1 + companion + third))
    cluster = {"model": "stars", "stars": triple(*system)}
    run = {"tolerance": 1e-6, "dt": 5.3 * period}
    simulation = kickdrift.Simulation({"cluster": cluster, "run": run}, threads=1)
    simulation.advance_to(300 * period)
    stars, later = simulation.stars, rebound.Simulation()
    for m, (x, y, z), (vx, vy, vz) in zip(stars.mass, stars.position, stars.velocity, strict=True):
        later.add(m=m, x=x, y=y, z=z, vx=vx, vy=vy, vz=vz)
    assert later.orbits()[1].a == pytest.approx(size, rel=5e-3)


def test_a_triple_keeps_its_orbits_in_a_neighbours_tide(evolve):
    """The tide is slow, so it can change no orbit's size, and only the four stars together keep
    their angular momentum."""
    inner = with_third(binary(12, 6, 3 * AU, 0.4, 0.7), 2, 40 * AU)
    rows = among_others(with_third(inner, 1, 2000 * AU))
    cluster = {"model": "stars", "units": "Msun,pc,km/s", "stars": rows}
    run = evolve(cluster=cluster, run={"end": "0.3 Myr"})
    assert np.abs(run.diagnostics["energy_error"]).max() < 5e-8

    def orbits_of(stars):
        system = rebound.Simulation()
        system.G = stars.units.gravitational_constant
        for m, x, v in zip(stars.mass[:4], stars.position, stars.velocity, strict=False):
            system.add(m=m, x=x[0], y=x[1], z=x[2], vx=v[0], vy=v[1], vz=v[2])
        system.move_to_com()
        return [each.a for each in system.orbits()], np.array(system.angular_momentum())

    (sizes, spin), *later = map(orbits_of, run)
    for later_sizes, later_spin in later:
        assert later_sizes == pytest.approx(sizes, rel=5e-4)  # Osculating ones vary by 3e-4.
        assert np.linalg.norm(later_spin - spin) < 5e-4 * np.linalg.norm(spin)


def test_a_pair_of_binaries_follows_ias15():
    system = rebound.Simulation()
    for side, (mass, a, degrees) in zip([-1, 1], [(1, 1, 65), (0.8, 0.7, 50)], strict=True):
        half = rebound.Simulation()
        half.add(m=mass)
        half.add(m=2 - mass, a=a, e=0.3, inc=np.radians(degrees), omega=1)
        half.move_to_com()
        for star in half.particles:
            x, vy = star.x + 10 * side, star.vy + 0.5 * side * np.sqrt(4 / 20)
            system.add(m=star.m, x=x, y=star.y, z=star.z, vx=star.vx, vy=vy, vz=star.vz)
    rows = [[body.m, *body.xyz, *body.vxyz] for body in system.particles]
    found = history(rows, [1500], (0, 1), (2, 3))[..., 0]
    system.integrate(1500)
    bodies = system.particles
    orbits = [bodies[k + 1].orbit(primary=bodies[k]) for k in (0, 2)]
    assert orbits[0].e > 0.4
    assert found == pytest.approx(np.array([(each.a, each.e) for each in orbits]), rel=0.01)
