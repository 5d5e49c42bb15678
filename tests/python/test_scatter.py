"""kickdrift.scatter, against closed forms and REBOUND."""

import dataclasses

import astropy.units as u
import numpy as np
import pytest
import rebound
from astropy.constants import G, c

from kickdrift import InputError, scatter

pytestmark = pytest.mark.usefixtures("with_executable")

EQUAL = [1, 1, 1]
CRITICAL = 1.5**0.5  # The speed that can just ionise their binary.
AU = "Msun,au,km/s"


def assert_near(found, expected, largest_error):
    area, error = found
    assert error < largest_error * expected
    assert abs(area - expected) < 3 * error


def elements(mass, position, velocity):
    """Of the first two rows."""
    r, v, gm = position[1] - position[0], velocity[1] - velocity[0], mass.sum()
    a = 1 / (2 / np.linalg.norm(r) - v @ v / gm)
    return a, np.sqrt(1 - np.sum(np.cross(r, v) ** 2) / (gm * a))


def test_fast_stars_ionise_as_in_hut_and_bahcalls_limit():
    found = scatter(EQUAL, 1, 12 * CRITICAL, max_impact_parameter=0.85, count=10_000)
    assert_near(found.cross_section("ionisation"), np.pi * 40 / 9 / 12**2, 0.05)
    assert np.all(found.binary[found.outcome == "ionisation"] == -1)


def test_fast_stars_exchange_as_in_hut_and_bahcalls_limit():
    found = scatter(EQUAL, 1, 4 * CRITICAL, max_impact_parameter=0.65, count=15_000)
    assert_near(found.cross_section("exchange"), 2 * np.pi * 320 / 81 / 4**6, 0.14)


@pytest.mark.parametrize(
    ("masses", "other"), [([1, 0.5, 2], None), ([1, 0.5, 2, 0.3], 0.7)], ids=["single", "binary"]
)
def test_rebound_finds_the_same_stars_and_orbits(masses, other):
    options = {"other_semi_major_axis": other, "eccentricity": "thermal", "max_steps": 3000}
    found = scatter(masses, 1, 1.6, max_impact_parameter=2, count=40, **options)
    assert np.abs(found.energy_error).max() < 1e-11

    def follow(k, nudge):
        simulation = rebound.Simulation()
        first = zip(masses, found.initial_position[k], found.initial_velocity[k], strict=True)
        for m, (x, y, z), (vx, vy, vz) in first:
            simulation.add(m=m, x=x, y=y + nudge * m, z=z, vx=vx, vy=vy, vz=vz)
        simulation.integrate(found.time[k])
        return np.array([[star.xyz, star.vxyz] for star in simulation.particles]).swapaxes(0, 1)

    compared = set()
    for k in np.flatnonzero((found.time < 150) & (found.outcome != "unresolved"))[:9]:
        position, velocity = follow(k, 0)
        if np.abs(follow(k, 1e-7)[0] - position).max() > 0.01:
            continue  # So chaotic that the tide on a sleeping binary would show.
        compared.add(found.outcome[k])
        assert position == pytest.approx(found.position[k], abs=0.01)
        if (pair := found.binary[k])[0] >= 0:
            orbit = elements(np.array(masses)[pair], position[pair], velocity[pair])
            assert orbit == pytest.approx((found.semi_major_axis[k], found.eccentricity[k]), 1e-3)
    assert len(compared) >= 2


def test_what_a_hard_binary_gains_the_third_star_takes_away():
    found = scatter(EQUAL, 1, 0.3, max_impact_parameter=6, count=60, max_steps=30_000)
    ended = found.outcome != "unresolved"
    assert set(found.outcome[ended]) == {"flyby", "exchange"}
    assert np.array_equal(found.outcome[ended] == "exchange", found.binary[ended, 1] == 2)
    gain = 0.5 / found.semi_major_axis[ended] - 0.5
    assert (found.speed[ended] ** 2 - 0.3**2) / 3 == pytest.approx(gain, abs=1e-4)
    assert 0.2 < np.mean(gain / 0.5) < 0.8
    assert found.time.max() > 1e4  # An excursion, through which the binary has slept.
    assert np.abs(found.energy_error).max() < 1e-11


def test_two_hard_binaries_leave_stable_triples():
    found = scatter([1] * 4, 1, 0.1, other_semi_major_axis=8, count=40, max_steps=20_000)
    triple = found.outcome == "triple"
    assert triple.sum() >= 3
    pericentre = found.other_semi_major_axis * (1 - found.other_eccentricity)
    assert np.all(pericentre[triple] > 2.3 * found.semi_major_axis[triple])
    assert np.all(np.any(found.other_binary[triple] == found.binary[triple, :1], axis=1))


def test_an_encounter_depends_on_the_seed_but_not_on_the_threads_or_the_count():
    few, many = (scatter(EQUAL, 1, 2, count=n, threads=k) for n, k in [(5, 1), (100, 3)])
    for field in dataclasses.fields(few):
        if isinstance(values := getattr(few, field.name), np.ndarray):
            np.testing.assert_array_equal(values, getattr(many, field.name)[:5])
    assert not np.any(scatter(EQUAL, 1, 2, count=5, seed=1).time == few.time)


def test_each_encounter_may_have_its_own_values_in_any_units():
    speeds, b = [20, 50, 900] * u.km / u.s, [40, 60, 0.2] * u.pc
    found = scatter([1, 2, 3], 1 * u.au, speeds, impact_parameter=b, units=AU)
    assert found.speed == pytest.approx(speeds.value, rel=1e-6)
    path = np.linalg.norm(found.position[2, 2] - found.initial_position[2, 2]) * u.au
    assert found.time[2] == pytest.approx((path / (speeds[2] / 2)).to_value(u.yr), rel=1e-6)
    with pytest.raises(InputError, match="drawn, not given"):
        found.cross_section("flyby")


def test_stars_collide_with_the_area_that_focusing_gives():
    contact, speed = 0.04, 20
    found = scatter(EQUAL, 1, speed, radii=contact / 2, max_impact_parameter=0.6, count=12_000)
    area = 2 * np.pi * contact**2 * (1 + 4 / (contact * speed**2))
    assert_near(found.cross_section("merger"), area, 0.1)
    merged = found.outcome == "merger"
    assert np.all(np.sort(found.mass[merged]) == [0, 1, 2])
    assert np.abs(np.nansum(found.mass[..., None] * found.velocity, axis=1)).max() < 1e-12
    assert np.abs(found.energy_error).max() < 1e-12


def test_it_ends_when_one_star_is_left():
    found = scatter(EQUAL, 1, 10, radii=[0, 0, 20], impact_parameter=0, count=3)
    assert np.all(found.mass.max(axis=1) == 3)
    assert np.all(found.time < np.linalg.norm(found.initial_position[:, 2], axis=1) * 1.5 / 10)


def test_thermal_eccentricities_stop_short_of_contact():
    found = scatter(EQUAL, 1, 50, eccentricity="thermal", radii=0.25, impact_parameter=500)
    assert set(found.outcome) == {"flyby"}
    assert np.mean(found.eccentricity) == pytest.approx(2 / 3 * 0.5, abs=0.012)


@pytest.mark.parametrize(("a", "b"), [(1e-3, 0.05), (1e-3, 3e4)], ids=["awake", "asleep"])
def test_with_relativity_a_binary_shrinks_as_peters_says(a, b):
    options = {"impact_parameter": b, "count": 2, "units": AU}
    found = scatter([10, 10, 1e-9], a, 3000, relativity=True, **options)
    beta = 64 / 5 * G**3 * 2000 * u.Msun**3 / c**5
    expected = (a**4 - (4 * beta * found.time * u.yr).to_value(u.au**4)) ** 0.25
    assert np.all(expected < (1 - 1e-7) * a)
    assert a - found.semi_major_axis == pytest.approx(a - expected, rel=0.01)


def test_with_relativity_black_holes_merge_during_resonances():
    options = {"max_impact_parameter": 0.03, "count": 40, "units": AU, "max_steps": 2000}
    found = scatter([20] * 3, 1e-3, 300, relativity=True, **options)
    assert np.sum(found.outcome == "merger") >= 3
    assert "merger" not in scatter([20] * 3, 1e-3, 300, **options).outcome


def test_what_is_unresolved_is_said_so_and_widens_the_error():
    found = scatter(EQUAL, 1, 0.1, count=100, max_steps=16)
    assert set(found.outcome) == {"unresolved"} and "100 unresolved" in repr(found)
    assert np.all(np.isnan(found.semi_major_axis)) and np.all(found.binary == -1)
    area, error = found.cross_section("exchange")
    assert area == 0 and error >= np.pi * found.max_impact_parameter[0] ** 2


def test_a_cross_section_that_is_cut_off_says_so():
    found = scatter(EQUAL, 1, 4, max_impact_parameter=0.4, count=500)
    with pytest.warns(RuntimeWarning, match="lower limit"):
        found.cross_section("ionisation")
    for which in ("ionization", [True]):
        with pytest.raises(InputError, match="outcome"):
            found.cross_section(which)


@pytest.mark.parametrize(
    ("change", "message"),
    [
        ({"masses": [1, 1, 1, 1]}, "other_semi_major_axis"),
        ({"masses": [1, 0, 1]}, "masses must be from"),
        ({"speed": np.nan}, "not finite"),
        ({"speed": [1, 2], "eccentricity": [0, 0, 0]}, "shape"),
        ({"speed": 1 * u.km / u.s}, "not bare"),
        ({"eccentricity": 1}, "under 1"),
        ({"eccentricity": "flat"}, "thermal"),
        ({"eccentricity": 0.9, "radii": 0.06}, "touch"),
        ({"other_eccentricity": 0.5}, "needs other_semi_major_axis"),
        ({"impact_parameter": 1, "max_impact_parameter": 2}, "not both"),
        ({"relativity": True}, "physical units"),
        ({"relativity": True, "units": AU, "speed": 1e5}, "light"),
        ({"impact_parameter": 1e12}, "rounding"),
        ({"count": 10**12}, "count"),
        ({"units": "si"}, "nbody"),
    ],
)
def test_bad_input_is_refused(change, message):
    with pytest.raises(InputError, match=message):
        scatter(**{"masses": EQUAL, "semi_major_axis": 1, "speed": 1} | change)


def test_ctrl_c_stops_it(press_ctrl_c):
    press_ctrl_c(after=0.2)
    with pytest.raises(KeyboardInterrupt):
        scatter(EQUAL, 1, 0.01, count=50_000, threads=1)  # Minutes of work.
