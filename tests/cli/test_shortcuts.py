"""Each shortcut of `nested`, inside a cluster, against another integration of the same few bodies.

The orbits are drawn from a seed. They are so tight that the cluster adds nothing to them.
"""

import numpy as np
import pytest
import rebound
from orbits import AU, MYR, C, G, among_others
from scipy.integrate import solve_ivp

import kickdrift

SEEDS = range(6)


def system_of(dice, masses, *orbits):
    """Each orbit is round all the stars before it. Angles that it does not give are drawn."""
    system = rebound.Simulation()
    system.G = G
    system.add(m=masses[0])
    for mass, orbit in zip(masses[1:], orbits, strict=True):
        angles = dict(zip(["Omega", "omega", "f"], dice.uniform(0, 2 * np.pi, 3), strict=True))
        system.add(m=mass, **{"inc": np.arccos(dice.uniform(-1, 1))} | angles | orbit)
    system.move_to_com()
    system.dt = 1e-3 * system.orbits()[0].P
    return system


def in_cluster(system, **settings):
    rows = among_others([[body.m, *body.xyz, *body.vxyz] for body in system.particles])
    cluster = {"model": "stars", "units": "Msun,pc,km/s", "stars": rows.tolist()}
    tables = {"gravity": settings} if settings else {}
    return kickdrift.Simulation({"cluster": cluster, "run": {"end": "1 Myr"}} | tables, threads=1)


def orbit_of(gm, r, v):
    """The semi-major axis and the eccentricity vector."""
    r, v = np.asarray(r), np.asarray(v)
    distance = np.linalg.norm(r)
    return 1 / (2 / distance - v @ v / gm), np.cross(v, np.cross(r, v)) / gm - r / distance


def inner_orbit(simulation):
    stars = simulation.stars
    r = np.diff(stars.position[:2], axis=0)[0] + np.diff(stars.position_low[:2], axis=0)[0]
    return orbit_of(G * stars.mass[:2].sum(), r, stars.velocity[1] - stars.velocity[0])


def true_inner_orbit(system):
    first, second = system.particles[0], system.particles[1]
    return orbit_of(G * (first.m + second.m), (second - first).xyz, (second - first).vxyz)


@pytest.mark.parametrize("seed", SEEDS)
def test_a_flyby_turns_an_averaged_binary_as_in_ias15(seed):
    dice = np.random.default_rng(seed)
    a, distance = 30 * AU, 4000 * AU
    pericentre, e = dice.uniform(8, 25) * a, dice.uniform(1.1, 3)
    anomaly = -np.arccos((pericentre * (1 + e) / distance - 1) / e)
    flyby = {"a": pericentre / (1 - e), "e": e, "f": anomaly}
    masses = [1, dice.choice([0, 0.5]), 1]
    system = system_of(dice, masses, {"a": a, "e": dice.uniform(0.2, 0.8)}, flyby)
    simulation, (_, before) = in_cluster(system), true_inner_orbit(system)
    duration = 2 * abs(system.orbits()[1].T)
    system.integrate(duration)
    simulation.advance_to(duration / MYR)
    (true_a, true), (found_a, found) = true_inner_orbit(system), inner_orbit(simulation)
    assert np.linalg.norm(found - true) < 0.05 * np.linalg.norm(true - before)
    assert found_a == pytest.approx(true_a, rel=1e-4)


def kozai_triple(dice, ratios):
    masses = dice.uniform(0.3, 3, 3)
    inner = {"a": AU, "e": dice.uniform(0.1, 0.5), "inc": np.radians(dice.uniform(50, 130))}
    outer = {"a": dice.uniform(*ratios) * AU, "e": dice.uniform(0, 0.4), "inc": 0}
    system = system_of(dice, masses, inner, outer)
    small, large = system.orbits()
    return system, masses.sum() / masses[2] * small.n / large.n**2


@pytest.mark.parametrize("seed", SEEDS)
def test_the_rings_of_a_triple_turn_as_its_orbits_do_in_ias15(seed):
    system, kozai_time = kozai_triple(np.random.default_rng(seed), (15, 25))
    simulation, (_, before) = in_cluster(system), true_inner_orbit(system)
    system.integrate(kozai_time / 2)
    simulation.advance_to(kozai_time / 2 / MYR)
    (_, true), (_, found) = true_inner_orbit(system), inner_orbit(simulation)
    assert np.linalg.norm(found - true) < 0.05 * np.linalg.norm(true - before)


@pytest.mark.parametrize("seed", SEEDS[:3])
def test_cycles_that_are_slowed_down_keep_the_range_that_they_have_in_ias15(seed):
    dice = np.random.default_rng(seed)
    inner = {"a": AU, "e": dice.uniform(0.1, 0.4), "inc": np.radians(dice.uniform(50, 70))}
    system = system_of(dice, [1, 1, 3], inner, {"a": 16 * AU, "e": 0, "inc": 0})
    simulation, true, found = in_cluster(system), [], []
    for time in np.arange(1, 200) * 8 * system.orbits()[0].P:
        system.integrate(time)
        true.append(np.linalg.norm(true_inner_orbit(system)[1]))
    for time in np.linspace(0.2, 1, 200):
        simulation.advance_to(time)
        found.append(np.linalg.norm(inner_orbit(simulation)[1]))
    assert (min(found), max(found)) == pytest.approx((min(true), max(true)), abs=0.04)
    assert simulation.diagnostics["work"] < 3e7  # Its 1.4 million inner orbits would take 4e9.


@pytest.mark.parametrize("seed", SEEDS)
def test_black_holes_merge_when_the_equations_of_peters_say(seed):
    dice = np.random.default_rng(seed)
    (m1, m2), e = dice.uniform(5, 40, 2), dice.choice([0.01, 0.5, 0.9, 0.99])
    beta = 64 / 5 * G**3 * m1 * m2 * (m1 + m2) / C**5
    a = (4 * beta * dice.uniform(0.1, 0.5) * MYR / (1 - e * e) ** 3.5) ** 0.25

    def by_log_axis(log_axis, values):
        axis, e2 = np.exp(log_axis), values[1] ** 2
        shrinking = beta * (1 + 73 / 24 * e2 + 37 / 96 * e2**2) / axis**4 / (1 - e2) ** 3.5
        rounding = 19 / 12 * beta * values[1] * (1 + 121 / 304 * e2) / axis**4 / (1 - e2) ** 2.5
        return -1 / shrinking, rounding / shrinking

    span = np.log([a, 1e-4 * a])
    expected = solve_ivp(by_log_axis, span, [0, e], rtol=1e-9, atol=1e-12).y[0, -1] / MYR
    simulation = in_cluster(system_of(dice, [m1, m2], {"a": a, "e": e}), relativity=True)
    simulation.advance_to(1.2 * expected)
    log = simulation.events
    assert log["time_myr"][log["kind"] == "gw_merger"] == pytest.approx([expected], rel=1e-3)


@pytest.mark.parametrize(
    ("mass", "axes"), [(5e-5, 5 * 1.15 ** np.arange(4)), (1e-3, [5, 5 * 2 ** (2 / 3)])]
)
def test_planets_that_are_packed_or_resonant_are_followed_as_in_ias15(mass, axes):
    orbits = [{"a": a * AU, "e": 0.005, "inc": 0.001} for a in axes]
    system = system_of(np.random.default_rng(1), [1] + [mass] * len(axes), *orbits)
    simulation, (_, before) = in_cluster(system), true_inner_orbit(system)
    duration = 60 * system.orbits()[0].P
    system.integrate(duration)
    simulation.advance_to(duration / MYR)
    (_, true), (_, found) = true_inner_orbit(system), inner_orbit(simulation)
    assert np.linalg.norm(found - true) < 0.01 * np.linalg.norm(true - before)


def test_a_star_that_is_added_beside_a_binary_leaves_its_orbit_as_it_was():
    simulation = in_cluster(system_of(np.random.default_rng(1), [1, 1], {"a": 10 * AU, "e": 0.1}))
    simulation.advance_to(0.01)
    before, _ = inner_orbit(simulation)
    simulation.add(m=1, a=60 * AU, e=0.1, inc=1.3, primary=[0, 1])
    simulation.advance_to(0.01 + 1e-10)
    assert inner_orbit(simulation)[0] == pytest.approx(before, rel=1e-3)
    assert abs(simulation.diagnostics["energy_error"]) < 1e-6
