"""Simulation.add with orbital elements, against REBOUND."""

import astropy.units as u
import numpy as np
import pytest
import rebound

import kickdrift

pytestmark = pytest.mark.usefixtures("with_executable")


def with_one_star(units="nbody", place=(0.1, 0.2, 0.3)):
    return kickdrift.Simulation(mass=[1], position=[place], velocity=[[0, 0.1, 0]], units=units)


@pytest.mark.parametrize("phase", ["f", "M", "E", "l", "theta", "T"])
def test_bodies_land_where_rebound_puts_them(phase):
    ours, theirs = with_one_star(), rebound.Simulation()
    theirs.add(m=1, x=0.1, y=0.2, z=0.3, vy=0.1)
    for primary, elements in [
        (None, {"m": 0.3, "a": 1, "e": 0.6, "inc": 0.4, "Omega": 1, "omega": 2}),
        (None, {"m": 0.01, "P": 40, "e": 0.1, "inc": 2.5, "Omega": 4, "pomega": 0.5}),
        (1, {"a": 0.05}),
        (None, {"m": 0.1, "a": -20, "e": 3, "inc": 1}),
    ]:
        elements[phase] = 0.9
        ours.add(primary=primary, **elements)
        theirs.add(
            **elements, **({} if primary is None else {"primary": theirs.particles[primary]})
        )
    np.testing.assert_allclose(ours.stars.position, [p.xyz for p in theirs.particles], atol=1e-9)
    np.testing.assert_allclose(ours.stars.velocity, [p.vxyz for p in theirs.particles], atol=1e-9)
    assert ours.stars.mass.tolist() == [p.m for p in theirs.particles]


def test_elements_may_be_quantities_and_arrays_and_keep_their_digits_far_from_the_origin():
    simulation = with_one_star("Msun,pc,km/s", place=(8000, 0, 0))
    simulation.add(0, P=[1, 8] * u.yr, e=0.2, inc=30 * u.deg, primary=0, component="planets")
    pairs = kickdrift.find_binaries(simulation.stars)
    assert pairs.period == pytest.approx([1e-6, 8e-6], rel=1e-10)
    assert pairs.semi_major_axis == pytest.approx([1, 4] * np.array(u.au.to("pc")), rel=1e-4)
    assert np.degrees(pairs.inclination) == pytest.approx(30)


@pytest.mark.parametrize(
    ("keys", "words"),
    [
        ({"a": 1, "P": 1}, "a and P say the same"),
        ({"e": 0.5}, "needs its semi-major axis"),
        ({"a": 1, "e": 1.5}, "a hyperbola a < 0"),
        ({"a": -1, "e": 1.5, "f": 3}, "asymptote"),
        ({"a": 1, "ecc": 0.5}, "ecc is no orbital element"),
        ({"a": 1, "primary": 9}, "no star with such an ID"),
        ({"a": 1, "position": [1, 0, 0]}, "a position or a velocity too"),
        ({"a": [1, 2, 3], "e": [0, 0]}, "different lengths"),
    ],
)
def test_elements_that_make_no_orbit_are_refused(keys, words):
    simulation = with_one_star()
    with pytest.raises(kickdrift.InputError, match=words):
        simulation.add(m=0.1, **keys)
    assert len(simulation.stars) == 1
