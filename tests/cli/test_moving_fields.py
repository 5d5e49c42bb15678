"""Bodies, clouds and histories of mass, held to closed forms and to SciPy."""

import numpy as np
import pytest
from command import write
from scipy import integrate, interpolate
from test_changing_fields import DISC_ORBIT, MILKY_WAY, PC_PER_MYR, G, listed

import kickdrift
from kickdrift._potentials import field_at

LMC = {"kind": "hernquist", "mass": "1.5e11 Msun", "scale_radius": "17 kpc"}
LMC_TODAY = {"position": ["-1 kpc", "-41 kpc", "-27 kpc"], "velocity": ["-70 km/s", 0, "214 km/s"]}
HALO = {"kind": "hernquist", "mass": "1e12 Msun", "scale_radius": "25 kpc"}
BODY = {"kind": "plummer", "mass": 1, "scale_radius": 1}


def hernquist(mass, radius, offset):
    distance = np.linalg.norm(offset)
    return -G * mass * offset / (distance * (distance + radius) ** 2)


@pytest.mark.parametrize("integrator", ["nested", "forward4"])
def test_a_passing_cloud_heats_a_cluster_as_the_impulse_approximation_says(evolve, integrator):
    mass, size, miss, speed = 1e5, 10, 30, 100
    random = np.random.default_rng(1)
    place = random.normal(size=(20, 3))
    rows = [[1e-6, *each, 0, 0, 0] for each in place]
    cloud = {"kind": "plummer", "mass": f"{mass} Msun", "scale_radius": f"{size} pc"}
    cloud |= {"position": [f"{miss} pc", 0, 0], "velocity": [0, f"{speed} km/s", 0]}
    window = {"start": "-3 Myr", "end": "3 Myr", "integrator": integrator, "max_energy_error": 1}
    velocity = evolve(cluster=listed(rows), field=cloud, run=window)[-1].velocity

    # Spitzer's (1958) tide, for a Plummer sphere.
    square = miss**2 + size**2
    kick = 2 * G * mass / (speed * square) * place * [(miss**2 - size**2) / square, 0, -1]
    assert velocity.var(axis=0).sum() == pytest.approx(kick.var(axis=0).sum(), rel=0.03)


def test_a_star_under_the_lmc_moves_as_three_free_bodies_do(cli, evolve):
    def rates(time, state):
        galaxy, cloud, star = state[:9].reshape(3, 3)
        on_star = hernquist(1e12, 25e3, star - galaxy) + hernquist(1.5e11, 17e3, star - cloud)
        pulls = hernquist(1.5e11, 17e3, galaxy - cloud), hernquist(1e12, 25e3, cloud - galaxy)
        return np.concatenate([state[9:], *pulls, on_star]) * PC_PER_MYR

    today = [0, 0, 0, -1e3, -41e3, -27e3, -7e3, 1e3, 50, 0, 0, 0, -70, 0, 214, 9, 205, 8]
    times = np.linspace(0, -500, 51)
    past = integrate.solve_ivp(rates, (0, -500), today, "DOP853", times, rtol=1e-11, atol=1e-9).y
    path = np.column_stack([times / 1000, (past[3:6] - past[:3]).T / 1000])
    np.savetxt("lmc.csv", path, delimiter=",", header="t [Gyr],x [kpc],y [kpc],z [kpc]")
    tabulated = {"trajectory": "lmc.csv", "time_unit": "Gyr", "length_unit": "kpc"}
    star = listed([[1, 0, 0, 0, 0, 0, 0]], orbit=DISC_ORBIT | {"rewind": "500 Myr"})
    for motion, tolerance in ((LMC_TODAY, 1e-3), (tabulated, 0.1)):
        run = evolve(cluster=star, field=[HALO, LMC | motion | {"reflex": True}], run={"end": 0})
        first, last = (run[k].galactocentric().position[0] for k in (0, -1))
        assert np.linalg.norm(first - (past[6:9, -1] - past[:3, -1])) < tolerance
        assert np.linalg.norm(last - today[6:9]) < 0.1
        assert np.abs(run.diagnostics["energy_error"]).max() < 1e-7


def test_friction_sinks_a_body_as_it_does_a_cluster(evolve):
    # For 1e9 Msun, G M / v^2 is far more than either's size.
    point = listed([[1e9, 0, 0, 0, 0, 0, 0]], orbit=LMC_TODAY | {"rewind": "1 Gyr"})
    braked = {"dynamical_friction": True}
    then = evolve(cluster=point, field=HALO, gravity=braked, run={"end": "-1 Gyr"})[0].origin
    body = {"kind": "plummer", "mass": "1e9 Msun", "scale_radius": "1 pc"} | LMC_TODAY
    depths = [field_at([HALO, body | keys], [then], -1000)[0][0] for keys in (braked, {})]
    assert depths[0] < -0.9 * G * 1e9 and depths[1] > -0.1 * G * 1e9


def test_a_cluster_in_a_moving_satellite_has_the_satellites_tide(evolve):
    def jacobi_radius(velocity):
        orbit = {"position": [105, 0, 0], "velocity": [0, velocity, 0]}
        cluster = listed([[1e-3, 0, 0, 0, 0, 0, 0]]) | {"units": "nbody", "orbit": orbit}
        host = {"kind": "point_mass", "mass": 1, "position": [100, 0, 0], "velocity": [0, 2, 0]}
        return evolve(cluster=cluster, field=host, run={"end": 0}).diagnostics["jacobi_radius"][0]

    assert jacobi_radius(2.4) == pytest.approx(5 * (1e-3 / 3) ** (1 / 3))
    assert np.isnan(jacobi_radius(3))  # It only passes.


def test_a_mass_follows_its_history(evolve):
    times, fractions = [1, 4, 5, 9], [1, 0.6, 0.55, 1.5]
    share = interpolate.PchipInterpolator(times, fractions)
    exact = integrate.solve_ivp(
        lambda t, y: [*y[3:], *-share(np.clip(t, 1, 9)) * y[:3] / (y[:3] @ y[:3] + 1) ** 1.5],
        (0, 12),
        [1, 0, 0, 0, 0.5, 0.1],
        rtol=1e-11,
        atol=1e-11,
    )
    run = evolve(
        cluster=listed([[1, 1, 0, 0, 0, 0.5, 0.1]]) | {"units": "nbody"},
        field=BODY | {"mass_times": times, "mass_fractions": fractions},
        run={"end": 12},
    )
    np.testing.assert_allclose(run[-1].galactocentric().position[0], exact.y[:3, -1], atol=1e-5)
    assert np.abs(run.diagnostics["energy_error"]).max() < 1e-7


def test_clouds_have_their_stated_density_and_add_no_mass(cli):
    # Clouds of one mass. The mean of their potential counts them.
    size, density = 7 / np.sqrt(10), 0.03
    clouds = {"kind": "clouds", "min_mass": "1e4 Msun", "max_mass": "1e4 Msun"}
    phi = np.linspace(0, 2 * np.pi, 20_000)
    ring = 8000 * np.column_stack([np.cos(phi), np.sin(phi), 0 * phi])
    smooth, pull = field_at([MILKY_WAY], ring)
    lumpy = [field_at([MILKY_WAY, clouds], ring, time) for time in range(0, 400, 50)]

    s = np.hypot(radius := np.linspace(0, np.sqrt(399) * size, 2000), size)
    u = 1 - (s / (20 * size)) ** 2
    depth = 1 / s - np.polyval([35 / 128, 5 / 16, 3 / 8, 1 / 2, 1], u) / (20 * size)
    expected = -G * density * integrate.trapezoid(4 * np.pi * radius**2 * depth, radius)
    assert np.mean([each[0] - smooth for each in lumpy]) == pytest.approx(expected, rel=0.1)
    inward = np.mean([np.sum((each[1] - pull) * ring, axis=1) for each in lumpy]) / 8000
    assert abs(inward) < 1e-3 * np.linalg.norm(pull[0])
    other = field_at([MILKY_WAY, clouds | {"seed": 2}], ring)[0]
    assert abs(np.corrcoef(other, lumpy[0][0])[0, 1]) < 0.1


def test_a_real_cluster_arrives_through_clouds_and_keeps_its_milky_way(evolve):
    cluster = {"like": "Pleiades", "model": "plummer", "n": 60, "total_mass": "600 Msun"}
    cluster |= {"half_mass_radius": "2 pc", "orbit": {"rewind": "10 Myr"}}
    smooth, lumpy = (
        evolve(cluster=cluster, field=each) for each in (MILKY_WAY, {"kind": "clouds"})
    )
    assert np.linalg.norm(smooth[0].origin - lumpy[0].origin) > 0.01
    here, there = (run[-1].origin + run[-1].centre for run in (smooth, lumpy))
    np.testing.assert_allclose(here, there, atol=1e-6)
    assert np.abs(lumpy.diagnostics["energy_error"]).max() < 1e-5


@pytest.mark.parametrize(
    ("keys", "words"),
    [
        ({"position": [0, 0, 0]}, "velocity is missing"),
        ({"reflex": True}, "only a field with a position"),
        (LMC_TODAY | {"trajectory": "path.txt"}, "trajectory gives the path too"),
        (LMC_TODAY | {"reflex": True}, "no other .*field.* is a galaxy"),
        (LMC_TODAY | {"kind": "nfw", "dynamical_friction": True}, "no finite mass"),
        ({"trajectory": "path.txt", "length_unit": "kpc"}, "time_unit is missing"),
        ({"trajectory": "path.txt", "length_unit": "pc", "time_unit": "Myr"}, "header says kpc"),
        ({"trajectory": "path.txt", "length_unit": "kpc", "time_unit": "Myr"}, "only 0 to 5 Myr"),
        ({"trajectory": "gap.csv"}, 'gap.csv:2: "n/a" is not a finite number'),
        ({"mass_times": [0, "1 Myr"], "mass_fractions": [1]}, "one for each"),
        ({"mass_times": [0, 0], "mass_fractions": [1, 2]}, "times that rise"),
        ({"mass_times": [0], "growth_time": "1 Myr"}, "gives the history too"),
        ({"pattern_speed": "1 km/s/kpc"}, "has no effect"),
        ({"kind": "clouds"}, "has no effect|need a galaxy"),
    ],
)
def test_mistaken_keys_are_named(cli, keys, words):
    write("path.txt", "t x_kpc y z\n0 1 1 1\n5 2 2 2")
    write("gap.csv", "t,x,y,z\n0,1,n/a,1\n5,2,2,2\n9,3,3,3")
    star = listed([[1, 0, 0, 0, 0, 0, 0]])
    with pytest.raises(kickdrift.InputError, match=words):
        kickdrift.Simulation({"cluster": star, "field": LMC | keys, "run": {"end": "9 Myr"}})
