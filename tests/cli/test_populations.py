"""Mass functions, triples, planets, and lowered and rotating models, against their definitions."""

import astropy.units as u
import numpy as np
import pytest
import rebound
from command import scenario
from scipy import integrate, stats

import kickdrift

RARE = 1e-3  # A true sample fails a Kolmogorov-Smirnov test this often.
AU = u.au.to("pc")
JUPITER = u.Mjup.to("Msun")
OPEN = {"model": "plummer", "n": 3000, "half_mass_radius": "3 pc", "imf": {"kind": "kroupa"}}
AXES = {"min_semi_major_axis": "0.1 au", "max_semi_major_axis": "1000 au"}


def follows(sample, density, low, high):
    grid = np.geomspace(low, high, 4000)
    below = integrate.cumulative_trapezoid(density(grid), grid, initial=0)
    return stats.kstest(sample, lambda x: np.interp(x, grid, below / below[-1])).pvalue > RARE


def chabrier(peak, width):
    def per_mass(m):
        bell = np.exp(-(np.log10(np.minimum(m, 1) / peak) ** 2) / (2 * width**2))
        return bell * np.where(m > 1, m**-2.3, 1 / m)

    return per_mass


@pytest.mark.parametrize(
    ("imf", "density"),
    [
        ({"kind": "chabrier"}, chabrier(0.079, 0.69)),
        (
            {"kind": "chabrier", "characteristic_mass": "0.2 Msun", "width": 0.55},
            chabrier(0.2, 0.55),
        ),
        (
            {
                "kind": "broken_power_law",
                "slopes": [-0.5, 1, 2.7],
                "breaks": ["0.1 Msun", "1 Msun"],
            },
            lambda m: np.select([m < 0.1, m < 1], [10 * (m / 0.1) ** 0.5, 1 / m], m**-2.7),
        ),
    ],
)
def test_masses_follow_their_law_down_to_brown_dwarfs(born, imf, density):
    cluster = OPEN | {"n": 10000, "imf": imf | {"min": "0.01 Msun"}, "exact_scaling": False}
    mass = born(cluster).mass
    assert follows(mass, density, 0.01, 100)
    assert not follows(1.1 * mass, density, 0.01, 100)


def test_brown_dwarfs_and_planets_are_dark_and_keep_their_mass_while_stars_evolve(evolve):
    cluster = OPEN | {"n": 60, "imf": {"kind": "chabrier", "min": "0.01 Msun", "max": "3 Msun"}}
    cluster["planets"] = {"fraction": 0.2, "mass": "1 Mjup", "semi_major_axis": "30 au"}
    first, *_, last = evolve(cluster=cluster, stellar_evolution={}, run={"end": "1 Myr"})
    is_dark = first.mass < 0.0799
    assert np.count_nonzero(is_dark) > 24
    assert np.array_equal(last.luminosity == 0, is_dark)
    assert last.mass[is_dark] == pytest.approx(first.mass[is_dark], rel=1e-6)


def triples_of(stars):
    """The masses, and the inner and outer orbits, as REBOUND has them."""
    for pair, third in (
        sorted(each, key=lambda part: not isinstance(part, tuple))
        for each in kickdrift.find_multiples(stars).hierarchy
        if len(each) == 2 and sorted(np.size(part) for part in each) == [1, 2]
    ):
        system = rebound.Simulation()
        system.G = stars.units.gravitational_constant
        for row in (*pair, third):
            x, y, z = stars.position[row] - stars.position[third] + stars.position_low[row]
            vx, vy, vz = stars.velocity[row]
            system.add(m=stars.mass[row], x=x, y=y, z=z, vx=vx, vy=vy, vz=vz)
        yield stars.mass[[*pair, third]], *system.orbits()


def stability(mass, inner_a, outer_a, outer_e):
    """Over the limit of Mardling & Aarseth (2001)."""
    limit = (
        2.8 * ((1 + mass[2] / (mass[0] + mass[1])) * (1 + outer_e) / np.sqrt(1 - outer_e)) ** 0.4
    )
    return outer_a * (1 - outer_e) / inner_a / limit


def test_triples_have_their_share_and_the_orbits_of_the_law_that_are_stable(born):
    axes = {"min_semi_major_axis": "0.1 au", "max_semi_major_axis": "100 au"}
    stars = born(OPEN | {"binaries": {"fraction": 0.5, "triple_fraction": 0.4, **axes}})
    count = kickdrift.find_multiples(stars).multiplicity
    assert len(stars) == 3000
    assert len(count) / len(kickdrift.as_bodies(stars)) == pytest.approx(0.5, abs=0.04)
    assert np.mean(count == 3) == pytest.approx(0.4, abs=0.05)

    found = list(triples_of(stars))
    mass = np.transpose([each[0] for each in found])
    inner_a, outer_a, outer_e = np.transpose([(i.a, o.a, o.e) for _, i, o in found])
    assert stability(mass, inner_a, outer_a, outer_e).min() > 1
    random, many = np.random.default_rng(1), np.tile(mass, 100)
    a = AU * 10 ** random.uniform(-1, 2, (2, many.shape[1]))
    e = np.sqrt(random.uniform(size=many.shape[1]))
    for drawn, law in [(inner_a, a[0]), (outer_a, a[1]), (outer_e, e)]:
        assert stats.ks_2samp(drawn, law[stability(many, *a, e) > 1]).pvalue > RARE


@pytest.mark.parametrize("mass", [0, ["0.1 Mjup", "10 Mjup"]])
def test_planets_have_their_share_and_orbits_and_move_no_star(born, mass):
    cluster = OPEN | {"binaries": {"fraction": 0.3, **AXES}}
    planets = {"mass": mass, "semi_major_axis": ["1 au", "100 au"], "eccentricity": [0, 0.3]}
    bare, stars = born(cluster), born(cluster | {"planets": planets | {"fraction": 0.25}})
    assert np.array_equal(stars.mass[:3000], bare.mass)
    assert np.abs(stars.position[:3000] - bare.position).max() < 20 * AU
    pairs = kickdrift.find_binaries(stars)
    is_planet = stars.component[pairs.rows[:, 1]] == "planets"
    assert np.count_nonzero(stars.component == "planets") == 750
    assert np.count_nonzero(is_planet) > 735  # The rule for pairs passes over a few in binaries.
    assert follows(pairs.semi_major_axis[is_planet], np.reciprocal, AU, 100 * AU)
    assert stats.kstest(pairs.eccentricity[is_planet], "uniform", (0, 0.3)).pvalue > RARE
    assert stats.kstest(np.cos(pairs.inclination[is_planet]), "uniform", (-1, 2)).pvalue > RARE
    if mass:
        assert follows(stars.mass[3000:], np.reciprocal, 0.1 * JUPITER, 10 * JUPITER)


def test_an_age_leaves_the_orbits_of_planets_and_third_stars_as_they_are(born):
    cluster = OPEN | {"n": 300, "binaries": {"fraction": 0.3, "triple_fraction": 1, **AXES}}
    cluster["planets"] = {"fraction": 0.3, "mass": 0, "semi_major_axis": "10 au"}
    stars = born(cluster, stellar_evolution={"age": "1 Gyr"})
    pairs = kickdrift.find_binaries(stars)
    is_quiet = (pairs.mass[:, 1] == 0) & (stars.initial_mass[pairs.rows[:, 0]] < 1)
    assert np.count_nonzero(is_quiet) > 60
    assert np.quantile(pairs.eccentricity[is_quiet], 0.9) < 1e-3


@pytest.mark.parametrize("mass", [0, "1 Mjup"])
def test_the_log_has_each_planet_that_leaves_its_star(evolve, mass):
    cluster = {"model": "plummer", "n": 60, "total_mass": "60 Msun", "half_mass_radius": "0.1 pc"}
    cluster["planets"] = {"fraction": 0.5, "mass": mass, "semi_major_axis": ["100 au", "400 au"]}
    run = evolve(cluster=cluster, run={"end": "1 Myr"})
    log = run.events
    hosts = {planet: star for star, planet in kickdrift.find_binaries(run[0]).ids if planet >= 60}
    for kind, star, planet in zip(log["kind"], log["id"], log["other_id"].data, strict=True):
        if kind == "planet_lost":
            assert hosts.pop(planet, star) == star
        elif kind == "planet_captured":
            hosts[planet] = star
        elif kind in ("binary_formed", "binary_broken", "exchange"):
            assert max(star, planet) < 60
    at_end = {planet: star for star, planet in kickdrift.find_binaries(run[-1]).ids if planet >= 60}
    assert np.count_nonzero(log["kind"] == "planet_lost") >= 5
    assert len(at_end) >= 5 and len(hosts.items() ^ at_end.items()) <= 3  # Some are in mid-flight.


@pytest.mark.parametrize(
    ("w0", "truncation", "radii", "squared_speeds"),
    [
        (5, 0, [0.3193, 0.8367, 1.7463], [0.6790, 0.5373, 0.2837]),
        (7, 0.5, [0.2279, 0.8294, 2.3708], [0.7094, 0.5365, 0.2541]),
        (6, 2, [0.2466, 0.7674, 2.7598], [0.7260, 0.5263, 0.2476]),
        (3, 2.75, [0.3099, 0.7813, 2.0881], [0.7047, 0.5168, 0.2786]),
    ],
)
def test_a_lowered_isothermal_model_is_limepys(born, w0, truncation, radii, squared_speeds):
    """From limepy 1.3: the radii of 10%, 50% and 90%, and the mean v^2 of each third by mass."""
    cluster = {"model": "lowered_isothermal", "n": 15000, "w0": w0, "truncation": truncation}
    stars = born(cluster | {"exact_scaling": False})
    radius = np.linalg.norm(stars.position, axis=1)
    assert np.quantile(radius, [0.1, 0.5, 0.9]) == pytest.approx(radii, rel=0.04)
    thirds = np.sum(stars.velocity**2, axis=1)[np.argsort(radius)].reshape(3, -1)
    assert thirds.mean(axis=1) == pytest.approx(squared_speeds, rel=0.03)


def test_a_rotating_model_has_the_moments_of_its_distribution_function(born):
    """For f = g(E) exp(k L_z), the mean of v_phi is k R times that of v_z^2, everywhere."""
    stars = born({"model": "king", "n": 40000, "w0": 6, "omega0": 0.6, "exact_scaling": False})
    (x, y, _), (vx, vy, vz) = stars.position.T, stars.velocity.T
    momentum, r2 = x * vy - y * vx, x**2 + y**2
    rings = np.array_split(np.argsort(r2), 4)
    k = np.array([momentum[ring].sum() / (r2 * vz**2)[ring].sum() for ring in rings])
    assert k == pytest.approx(k.mean(), rel=0.08)
    turning = [momentum[ring].sum() / r2[ring].sum() for ring in rings]
    assert (np.diff(turning) < 0).all() and turning[0] > 2 * turning[-1]  # Not as a solid body.

    # The virial theorem holds along each axis, which only the right flattening allows.
    squares = np.concatenate([stars.position[k:] - stars.position[:-k] for k in range(1, 25)]) ** 2
    potential = squares.sum(axis=1) ** -1.5 @ squares
    kinetic = np.sum(stars.velocity**2, axis=0)
    assert kinetic[2] / kinetic.sum() == pytest.approx(potential[2] / potential.sum(), abs=0.008)
    assert kinetic[2] / kinetic.sum() < 0.3


@pytest.mark.parametrize(
    "model",
    [
        {"model": "king", "w0": 6, "omega0": -0.6},
        {"model": "lowered_isothermal", "w0": 5, "truncation": 2},
    ],
)
def test_the_models_stay_as_they_are_for_ten_crossing_times(evolve, model):
    method = {"integrator": "leapfrog", "dt": 1 / 16, "end": 10 * 8**0.5}
    gravity, output = {"softening": 0.05, "precision": "single"}, {"diagnostics_every": 100}
    run = evolve(cluster=model | {"n": 2000}, gravity=gravity, run=method, output=output)

    def shape(stars):
        x, y, z = (stars.position - stars.centre).T
        return [*kickdrift.lagrangian_radii(stars, [0.25, 0.5, 0.75]), np.median(np.abs(z))]

    assert np.mean([shape(stars) for stars in run[1:]], axis=0) == pytest.approx(
        shape(run[0]), 0.08
    )
    if "omega0" in model:
        assert run.diagnostics["angular_momentum_z"][-1] < -0.15


KING = OPEN | {"n": 100, "model": "king", "w0": 6}
PLANETS = {"fraction": 1, "mass": 0, "semi_major_axis": "1 au"}
BROKEN = {"kind": "broken_power_law", "slopes": [1, 2], "breaks": ["1 Msun"]}


@pytest.mark.parametrize(
    ("keys", "named"),
    [
        ({"omega0": 0.5, "segregation": 1}, "cluster.segregation needs a spherical model"),
        ({"omega0": 3, "w0": 12}, "cluster.omega0"),
        ({"truncation": 2}, "cluster.truncation is 2, but has no effect"),
        ({"model": "lowered_isothermal", "truncation": 3}, "has no edge"),
        ({"imf": BROKEN | {"slopes": [1]}}, "cluster.imf.slopes"),
        ({"imf": BROKEN | {"breaks": [1]}}, "cluster.imf.breaks"),
        ({"imf": BROKEN | {"slopes": [1, 2, 3], "breaks": ["2 Msun", "1 Msun"]}}, "and rise"),
        (
            {
                "binaries": AXES
                | {"fraction": 1, "triple_fraction": 1, "max_semi_major_axis": "0.2 au"}
            },
            "cluster.binaries.triple_fraction",
        ),
        ({"planets": PLANETS, "binaries": AXES | {"fraction": 1}}, "cluster.planets.fraction"),
        ({"planets": PLANETS | {"mass": "200 Msun"}}, "heavier than they"),
        ({"planets": PLANETS | {"mass": [0, "1 Mjup"]}}, "cannot start at 0"),
        ({"planets": PLANETS | {"semi_major_axis": ["2 au", "1 au"]}}, "planets.semi_major_axis"),
        ({"planets": PLANETS | {"eccentricity": 1}}, "cluster.planets.eccentricity"),
    ],
)
def test_keys_that_conflict_or_cannot_be_met_are_named(cli, keys, named):
    assert named in cli.error("init", scenario(KING | keys), "-o", "stars.hdf5")
