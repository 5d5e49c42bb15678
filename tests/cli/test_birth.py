"""Generated clusters, held to the distributions that they are drawn from."""

import re
from pathlib import Path

import astropy.constants
import astropy.units as u
import numpy as np
import pytest
from command import scenario, sets, write
from scipy import integrate, stats

import kickdrift

G = astropy.constants.G.to_value("pc km2 / (s2 Msun)")
DAY = (u.day * u.km / u.s).to("pc")
RARE = 1e-3  # A true sample fails a Kolmogorov-Smirnov test this often.
YOUNG = {"model": "plummer", "n": 6000, "half_mass_radius": "1 pc", "imf": {"kind": "kroupa"}}
IN_GALAXY = {
    "orbit": {"position": ["-5 kpc", 0, 0], "velocity": [0, "200 km/s", 0]},
    "total_mass": "1e4 Msun",
    "n": 4000,
}
HALO = [{"kind": "logarithmic", "circular_velocity": "200 km/s"}]
JACOBI_RADIUS = (G * 1e4 / (2 * (200 / 5000) ** 2)) ** (1 / 3)


def radii(stars):
    return np.linalg.norm(stars.position, axis=1)


def speeds_squared(stars):
    """The radial part, and the tangential one along one axis."""
    radial = (np.sum(stars.position * stars.velocity, axis=1) / radii(stars)) ** 2
    return radial, (np.sum(stars.velocity**2, axis=1) - radial) / 2


def pairs_of(stars):
    """The masses and orbits of the leading rows that are bound in pairs."""
    one, two = stars[0:-1:2], stars[1::2]
    r = (two.position - one.position) + (two.position_low - one.position_low)
    v, gm = two.velocity - one.velocity, G * (one.mass + two.mass)
    a = 1 / (2 / np.linalg.norm(r, axis=1) - np.sum(v**2, axis=1) / gm)
    count = np.argmax(np.append(a, -1) < 0)
    a, gm, momentum = a[:count], gm[:count], np.cross(r, v)[:count]
    return {
        "primary": one.mass[:count],
        "secondary": two.mass[:count],
        "a": a,
        "log_period": np.log10(2 * np.pi * np.sqrt(a**3 / gm) / DAY),
        "e": np.sqrt(np.abs(1 - np.sum(momentum**2, axis=1) / (gm * a))),
    }


@pytest.mark.parametrize(("dimension", "expected"), [(1.5, 0.45), (2, 0.61), (2.5, 0.73), (3, 0.8)])
def test_fractals_have_the_q_of_cartwright_and_whitworth(born, dimension, expected):
    fractal = {"model": "fractal", "fractal_dimension": dimension, "n": 200}
    clusters = [born(fractal | {"seed": seed}) for seed in range(8)]
    q = [kickdrift.q_parameter(each, plane=plane) for each in clusters for plane in ("xy", "yz")]
    assert np.mean(q) == pytest.approx(expected, abs=0.05)


def test_neighbours_in_a_fractal_move_together(born):
    stars = born({"model": "fractal", "fractal_dimension": 2, "n": 1000})
    apart = np.linalg.norm(stars.position[:, None] - stars.position, axis=2)
    nearest = np.argsort(apart, axis=1)[:, 1]
    assert np.std(stars.velocity - stars.velocity[nearest]) < 0.3 * np.std(stars.velocity)


def test_segregation_orders_the_masses_and_keeps_the_profile(born):
    light = YOUNG | {"imf": {"kind": "kroupa", "max": "3 Msun"}}
    correlations = []
    for degree in (0, 0.5, 1):
        stars = born(light | {"segregation": degree})
        energy = np.sum(stars.velocity**2, axis=1) / 2 + stars.potential
        correlations.append(stats.spearmanr(stars.mass, energy).statistic)
        # Stars chosen in proportion to their masses trace the density.
        r = radii(stars)[np.random.default_rng(1).uniform(0, 3, len(stars)) < stars.mass]
        assert stats.kstest(r * 1.3048, lambda x: (1 + x**-2) ** -1.5).pvalue > RARE
    assert abs(correlations[0]) < 0.05 and -0.8 < correlations[1] < -0.2 and correlations[2] < -0.98


def test_anisotropy_follows_merritts_solution_for_the_plummer_sphere(born):
    stars = born({"model": "plummer", "n": 20000, "anisotropy_radius": 1})
    a = 3 * np.pi / 16
    x2, ratio2 = (radii(stars) / a) ** 2, 1 / 1.3048**2
    expected = (1 + (1 + x2) * ratio2 / 2 / (1 + x2 * ratio2)) / (6 * a * np.sqrt(1 + x2))
    radial, tangential = speeds_squared(stars)
    for shell in np.array_split(np.argsort(x2), 4):
        assert np.mean((radial / expected)[shell]) == pytest.approx(1, abs=0.06)
        across = tangential * (1 + x2 * ratio2) / expected
        assert np.mean(across[shell]) == pytest.approx(1, abs=0.06)


def test_a_king_model_by_inversion_has_kings_own_velocities(born):
    king = {"model": "king", "w0": 7, "n": 6000}
    plain, inverted = born(king), born(king | {"anisotropy_radius": 1e6})
    for shell in np.array_split(np.argsort(radii(plain)), 3):
        speeds = [np.linalg.norm(each.velocity[shell], axis=1) for each in (plain, inverted)]
        assert stats.ks_2samp(*speeds).pvalue > RARE


@pytest.mark.parametrize("rotation", [0.4, -1])
def test_rotation_turns_that_share_of_the_orbits(born, rotation):
    stars = born({"model": "king", "w0": 5, "n": 4000, "rotation": rotation})
    sense = np.sign(np.cross(stars.position, stars.velocity)[:, 2])
    assert sense.mean() == pytest.approx(rotation, abs=0.05)


@pytest.mark.parametrize(
    "keys",
    [
        {"model": "plummer", "anisotropy_radius": 1.2, "rotation": 0.5},
        {"model": "king", "w0": 6, "segregation": 1, "imf": {"kind": "kroupa", "max": 1}},
        {"model": "king", "w0": 4, "anisotropy_radius": 1.5, "gas": {"efficiency": 0.3}},
        {"model": "plummer", "component": [{"name": "hole", "mass": 0.05, "place": "centre"}]},
    ],
    ids=["radial", "segregated", "embedded", "black-hole"],
)
def test_lagrangian_radii_hold_still_for_ten_crossing_times(evolve, keys):
    run = evolve(
        cluster={"n": 1500} | keys,
        gravity={"softening": 0.04, "precision": "single"},
        run={"end": 28.3 * keys.get("gas", {}).get("efficiency", 1) ** 0.5, "dt": 1 / 64},
        output={"diagnostics_every": 1, "snapshot_every": 100},
    )
    for percent in (25, 50, 75):
        radius = run.diagnostics[f"lagrangian_radius_{percent}"]
        assert radius[1:].mean() == pytest.approx(radius[0], rel=0.07)
        assert np.abs(radius / radius[0] - 1).max() < 0.15


def test_the_tide_can_set_the_size(born):
    stars = born(IN_GALAXY | {"model": "plummer", "jacobi_filling": 0.15}, field=HALO)
    assert np.median(stars.radius) == pytest.approx(0.15 * JACOBI_RADIUS, rel=2e-3)
    stars = born(IN_GALAXY | {"model": "king", "w0": 3, "roche_filling": 1}, field=HALO)
    assert 0.8 < radii(stars).max() / JACOBI_RADIUS < 1
    assert np.median(radii(stars)) == pytest.approx(0.839 / 3.13 * JACOBI_RADIUS, rel=0.03)


def test_a_total_mass_is_reached_by_stars_as_they_are_drawn(born):
    stars = born(YOUNG | {"n": None, "total_mass": "1000 Msun"})
    longer = born(YOUNG | {"n": len(stars) + 1})
    assert np.array_equal(stars.mass, longer.mass[:-1])
    sums = np.cumsum(longer.mass)
    assert np.argmin(np.abs(sums - 1000)) == len(stars) - 1


@pytest.mark.parametrize(
    ("law", "low", "high", "density", "slope"),
    [
        ("kroupa", 1, 8.43, lambda x: (x - 1) / (45 + (x - 1) ** 2), 1),
        ("sana", 0.15, 6.88, lambda x: x**-0.55, -0.45),
        ("field", 0, 10, stats.norm(5.03, 2.28).pdf, 0),
    ],
)
def test_binaries_follow_the_observed_laws(born, law, low, high, density, slope):
    binaries = {"fraction": 1, "periods": law}
    if law != "sana":
        binaries["sana_above"] = "200 Msun"
    stars = born(YOUNG | {"binaries": binaries})
    pairs = pairs_of(stars)
    assert len(pairs["a"]) == 3000
    x = np.linspace(low, high, 4000)
    share = integrate.cumulative_trapezoid(density(x), x, initial=0)
    assert (
        stats.kstest(pairs["log_period"], lambda p: np.interp(p, x, share / share[-1])).pvalue
        > RARE
    )

    largest = 1 - (10 ** pairs["log_period"] / 2) ** (-2 / 3)
    assert np.all(pairs["e"][largest <= 0] < 1e-6)
    relative = pairs["e"][largest > 0] / largest[largest > 0]
    assert stats.kstest(relative ** (1 + slope), "uniform").pvalue > RARE

    heavy = pairs["primary"] > 1
    if law == "kroupa":
        assert stats.ks_2samp(pairs["secondary"][heavy], stars.mass[stars.mass < 1]).pvalue > RARE
    else:
        ratios = (pairs["secondary"] / pairs["primary"])[heavy]
        assert stats.kstest(ratios, stats.uniform(0.1, 0.9).cdf).pvalue > RARE
    assert np.array_equal(np.sort(stars.mass), np.sort(born(YOUNG).mass))


def test_heavy_primaries_follow_sana_and_have_a_fraction_of_their_own(born):
    fraction = [["1.99 Msun", 0.2], ["2 Msun", 1]]
    binaries = {"fraction": fraction, "periods": "kroupa", "sana_above": "2 Msun"}
    stars = born(YOUNG | {"binaries": binaries})
    pairs = pairs_of(stars)
    singles, heavy = stars.mass[2 * len(pairs["a"]) :], pairs["primary"] > 2
    assert singles.max() < 2
    assert np.sum(~heavy) / (np.sum(~heavy) + len(singles)) == pytest.approx(0.2, abs=0.02)
    assert np.median(pairs["log_period"][heavy]) < 3 < np.median(pairs["log_period"][~heavy])


def test_the_observed_fraction_rises_with_the_primarys_mass(born):
    stars = born(YOUNG | {"n": 20000, "binaries": {"fraction": "observed", "periods": "sana"}})
    primaries = pairs_of(stars)["primary"]
    singles = stars.mass[2 * len(primaries) :]
    edges = [0.1, 0.5, 0.7, 1.3, 1.5, 5]
    pairs, alone = (np.histogram(masses, edges)[0][::2] for masses in (primaries, singles))
    for count, rest, fraction in zip(pairs, alone, [0.26, 0.44, 0.5], strict=True):
        assert stats.binomtest(count, count + rest, fraction).pvalue > RARE


def test_wide_binaries_are_warned_of_and_a_hardness_leaves_them_out(born):
    dense = YOUNG | {"half_mass_radius": "0.1 pc", "n": 2000}
    binaries = {"fraction": 1, "periods": "field"}
    born(dense | {"binaries": binaries})
    assert "binaries are wider than" in born.warnings
    stars = born(dense | {"binaries": binaries | {"min_hardness": 2}})
    assert "wider" not in born.warnings
    pairs = pairs_of(stars)
    momenta = (stars.mass[:, None] * stars.velocity).reshape(-1, 2, 3).sum(axis=1)
    kt = np.mean(momenta**2 / (pairs["primary"] + pairs["secondary"])[:, None])
    hardness = G * pairs["primary"] * pairs["secondary"] / (2 * pairs["a"]) / kt
    assert 2 <= hardness.min() < 2.1


def test_components_may_be_central_or_have_a_range_of_masses(born):
    remnants = {"name": "remnants", "n": 500, "min_mass": "5 Msun", "max_mass": "20 Msun"}
    hole = {"name": "hole", "mass": "9000 Msun", "place": "centre"}
    stars = born(YOUNG | {"n": 1000, "component": [hole, remnants | {"slope": 1}]})
    centre = stars[stars.component == "hole"]
    assert centre.mass == [9000] and not centre.position.any() and not centre.velocity.any()
    masses = stars.mass[stars.component == "remnants"]
    assert stats.kstest(masses, stats.loguniform(5, 20).cdf).pvalue > RARE


def test_several_clusters_are_each_what_they_would_be_alone(cli, born):
    first = YOUNG | {"n": 60, "component": [{"name": "holes", "n": 2, "mass": "9 Msun"}]}
    second = first | {"model": "king", "w0": 4, "binaries": {"fraction": 0.5}}
    place = {"position": ["10 pc", 0, 0], "velocity": [0, "1 km/s", 0]}
    both = born([first, second | place])
    names = ["stars-0", "holes-0", "stars-1", "holes-1"]
    assert both.component[[0, 61, 62, 123]].tolist() == names
    assert np.array_equal(both.ids, np.arange(124))
    assert np.array_equal(both.position[:62], born(first).position)
    alone = born(second | {"seed": 2})
    np.testing.assert_allclose(both.position[62:] - [10, 0, 0], alone.position, atol=1e-13)
    np.testing.assert_allclose(both.velocity[62:] - [0, 1, 0], alone.velocity, atol=1e-13)

    cli.run(write("stored.toml", both.scenario), "cluster[1].imf.max=2 Msun", "run.end=0.1 Myr")
    stored = Path("out/scenario.toml").read_text()
    assert re.findall(r'^max = "(.*)"', stored, re.M) == ["100 Msun", "2 Msun"]
    cli("resume", "out", *sets("run.end=0.2 Myr"))


@pytest.mark.parametrize(
    ("cluster", "words"),
    [
        (YOUNG | {"jacobi_filling": 0.1}, "jacobi_filling is 0.1, but half_mass_radius sets"),
        (YOUNG | {"half_mass_radius": None, "jacobi_filling": 0.1}, "but no tide pulls"),
        (YOUNG | {"half_mass_radius": None, "roche_filling": 1}, "only a King or a lowered"),
        (YOUNG | {"anisotropy_radius": 0.5}, "so radial; 0.6 half-mass radii will do"),
        (YOUNG | {"model": "fractal", "fractal_dimension": 1}, "must be from 1.5 to 3"),
        (YOUNG | {"model": "fractal", "fractal_dimension": 2, "rotation": 1}, "rotation is 1, but"),
        (YOUNG | {"gas": {"efficiency": 0.3}, "position": ["1 pc", 0, 0]}, "from their gas"),
        (YOUNG | {"gas": {"efficiency": 0.3, "delay": "1 Myr"}}, "timescale is missing"),
        (YOUNG | {"n": None, "total_mass": "1e12 Msun"}, "more stars than the limit"),
        (YOUNG | {"binaries": {"fraction": 1, "periods": "kroupa", "min_hardness": 1e6}}, "softer"),
        (YOUNG | {"binaries": {"fraction": [["2 Msun", 1], ["1 Msun", 0]]}}, "a rising mass"),
        (YOUNG | {"component": [{"name": "a", "n": 2, "place": "centre"}]}, "only one body"),
        ({"model": "plummer", "n": 9, "segregation": 1}, "all masses are equal"),
        ({"model": "plummer", "n": 9, "binaries": {"fraction": 1, "periods": "sana"}}, "physical"),
        ([YOUNG, {"model": "plummer", "n": 9}], "cluster[1].half_mass_radius is missing"),
        ([YOUNG, YOUNG | {"orbit": IN_GALAXY["orbit"]}], "cluster[1].orbit.position is"),
        (
            YOUNG | {"total_mass": "1e4 Msun"},
            "6000 stars of this mass function have about 3443 Msun",
        ),
    ],
)
def test_keys_that_conflict_or_cannot_be_met_are_refused_by_name(cli, cluster, words):
    assert words in cli.error("init", scenario(cluster), "-o", "stars.hdf5")
