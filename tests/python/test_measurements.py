from dataclasses import replace

import numpy as np
import pytest
import rebound

import kickdrift
from kickdrift._neighbours import nearest_neighbours

N = 40_000


@pytest.fixture
def plummer(snapshot_of, plummer_arrays):
    """Away from zero and moving, so that a measurement that forgets the centre fails."""
    mass, position, velocity = plummer_arrays(N)
    stars = snapshot_of(mass, position + 5, velocity + 3)
    return replace(stars, centre=np.full(3, 5.0), centre_velocity=np.full(3, 3.0))


def assert_within_counting_errors(profile, expected):
    assert profile.counts.min() > 20
    assert np.abs((profile.values / expected - 1) * np.sqrt(profile.counts)).max() < 4


def test_densities_are_plummers(plummer):
    density = kickdrift.density_profile(plummer)
    r = density.edges
    assert_within_counting_errors(
        density, np.diff(r**3 / (1 + r**2) ** 1.5) / np.diff(4 / 3 * np.pi * r**3)
    )
    surface = kickdrift.surface_density_profile(plummer, r, plane="zx")
    assert_within_counting_errors(surface, np.diff(r**2 / (1 + r**2)) / np.diff(np.pi * r**2))


def test_the_dispersion_is_plummers(plummer):
    profile = kickdrift.dispersion_profile(plummer, bodies=False)
    expected = (6 * np.sqrt(1 + profile.centres**2)) ** -0.5
    assert np.abs((profile.values / expected - 1) * np.sqrt(6 * profile.counts)).max() < 4


def test_the_mass_function_is_the_one_drawn(plummer):
    mass = np.random.default_rng(2).uniform(10**-1.35, 1, N) ** (-1 / 1.35)
    profile = kickdrift.mass_function(replace(plummer, mass=mass), 10)
    assert profile.counts.sum() == N
    number = -N * np.diff(profile.edges**-1.35) / (1 - 10**-1.35)
    assert_within_counting_errors(profile, number / np.diff(profile.edges))


def test_lagrangian_radii_weigh_stars_by_mass_and_split_by_mass_bin(snapshot_of):
    position = np.outer([1, 2, 3, 4, 0.5], [1, 0, 0])
    stars = replace(snapshot_of([1, 1, 6, 2, 0], position, position), centre=np.zeros(3))
    assert kickdrift.lagrangian_radii(stars, [0.1, 0.2, 0.5, 1]).tolist() == [1, 2, 3, 4]
    by_mass = kickdrift.lagrangian_radii(stars, [0.5, 1], mass_bins=[0, 1, 2, 6])
    np.testing.assert_equal(by_mass, [[np.nan, np.nan], [1, 2], [3, 4]])
    with pytest.raises(kickdrift.InputError, match="at most 1"):
        kickdrift.lagrangian_radii(stars, 50)


@pytest.mark.parametrize("n", [2, 3, 7, 8, 16, 17, 129, 700])
@pytest.mark.parametrize("shape", ["sphere", "line", "lattice", "piles"])
def test_neighbours_are_as_near_as_sorting_all_distances_finds(plummer_arrays, n, shape):
    sphere = plummer_arrays(n)[1]
    shapes = {"line": sphere * [0, 1, 0], "lattice": sphere.round(), "piles": np.sign(sphere)}
    position = shapes.get(shape, sphere)
    distance = np.linalg.norm(position[:, None] - position, axis=2) + np.diag(np.full(n, np.inf))
    found = nearest_neighbours(position, 6)
    assert all(len(set(row)) == len(row) for row in found)
    np.testing.assert_allclose(
        np.take_along_axis(distance, found, axis=1), np.sort(distance)[:, : min(6, n - 1)]
    )


def test_a_binarys_elements_are_rebounds(snapshot_of):
    simulation = rebound.Simulation()
    simulation.G = 4.30091727e-3
    simulation.add(m=1)
    simulation.add(m=3, a=1e-4, e=0.7, inc=2, Omega=1, f=2)
    simulation.add(m=1, x=1, vy=5)
    bodies = simulation.particles
    arrays = ([getattr(body, name) for body in bodies] for name in ("m", "xyz", "vxyz"))
    binaries = kickdrift.find_binaries(snapshot_of(*arrays, "Msun,pc,km/s", ids=[10, 11, 12]))
    assert binaries.ids.tolist() == [[11, 10]]
    found = [binaries.semi_major_axis, binaries.eccentricity, binaries.inclination, binaries.period]
    np.testing.assert_allclose(np.ravel(found), [1e-4, 0.7, 2, bodies[1].P / 1.022712165], 1e-8)


def test_a_pair_closer_than_its_coordinates_can_tell_is_whole_and_not_hot(snapshot_of):
    low, speed = [[0, 0, 0], [1e-18, 0, 0]], np.sqrt(2 / 1e-18) / 2
    stars = snapshot_of(1, np.ones((2, 3)), [[0, speed, 0], [0, -speed, 0]], position_low=low)
    binaries = kickdrift.find_binaries(stars)
    assert binaries.semi_major_axis == pytest.approx([1e-18], rel=1e-12, abs=0)
    assert kickdrift.dispersion_profile(stars, [0, 1]).values == [0]
    assert len(kickdrift.find_binaries(stars[0])) == 0


def test_the_projected_dispersion_is_plummers(plummer):
    profile = kickdrift.projected_dispersion_profile(plummer, 10, plane="zy", bodies=False)
    expected = np.sqrt(3 * np.pi / 64 / np.sqrt(1 + profile.centres**2))
    assert np.abs((profile.values - expected) / profile.errors).max() < 4
    flattened = replace(plummer, velocity=3 + (plummer.velocity - 3) * [2, 1, 1])
    doubled = kickdrift.projected_dispersion_profile(flattened, 10, plane="zy", bodies=False)
    np.testing.assert_allclose(doubled.values, 2 * profile.values)


def test_the_anisotropy_is_that_of_osipkov_and_merritt(plummer):
    stars = plummer[:10_000]
    out = (stars.position - 5) / stars.radius[:, None]
    radial = np.sum((stars.velocity - 3) * out, axis=1, keepdims=True) * out
    tangential = (stars.velocity - 3 - radial) / np.hypot(1, stars.radius[:, None])
    edges = np.geomspace(0.3, 4, 11)
    profile = kickdrift.anisotropy_profile(replace(stars, velocity=3 + radial + tangential), edges)
    expected = profile.centres**2 / (1 + profile.centres**2)
    assert 0.3 < np.std((profile.values - expected) / profile.errors) < 2
    assert np.abs(profile.values - expected).max() < 0.2


def test_solid_rotation_is_found_about_its_own_axis(plummer):
    stars = plummer[:10_000]
    stars = stars[stars.radius < 3]
    spin = np.array([0.6, 0, -0.8])
    stars = replace(stars, velocity=stars.velocity + np.cross(spin, stars.position - 5))
    edges = np.linspace(0.2, 2, 10)
    profile = kickdrift.rotation_profile(stars, edges)
    assert np.abs((profile.values - profile.centres) / profile.errors).max() < 4
    backwards = kickdrift.rotation_profile(stars, edges, axis=-2 * spin)
    np.testing.assert_allclose(backwards.values, -profile.values, atol=0.02)


def test_the_half_light_radius_is_plummers_scale_and_follows_the_light(plummer):
    assert kickdrift.half_light_radius(plummer, np.ones(N)) == pytest.approx(1, abs=0.02)
    # Half of the stars lie within R = 1, and a quarter within 1 / sqrt(3).
    inner = np.hypot(*(plummer.position - 5).T[1:]) < 1
    found = kickdrift.half_light_radius(plummer, inner, plane="yz")
    assert found == pytest.approx(3**-0.5, abs=0.02)
    with pytest.raises(kickdrift.InputError, match="luminosity has the shape"):
        kickdrift.half_light_radius(plummer, [1, 2])


@pytest.mark.parametrize("max_radius", [None, 2])
def test_a_plummer_sphere_is_an_eff_law_of_slope_4(plummer, max_radius):
    fit = kickdrift.fit_profile(plummer, "eff", max_radius=max_radius)
    found = (fit.scale_radius, fit.slope, fit.surface_density(0), fit.core_radius)
    assert found == pytest.approx((1, 4, 1 / np.pi, np.sqrt(2**0.5 - 1)), rel=0.05)


def test_kings_law_is_recovered_from_stars_drawn_by_rejection(snapshot_of):
    random = np.random.default_rng(1)
    points = random.uniform(-10, 10, (1_000_000, 2))
    height = ((1 + (points**2).sum(axis=1) / 4) ** -0.5 - 26**-0.5).clip(0) ** 2
    points = points[random.uniform(size=len(points)) < height]
    position = np.column_stack([points, np.zeros(len(points))])
    fit = kickdrift.fit_profile(snapshot_of(1, position, position))
    found = (fit.core_radius, fit.tidal_radius, fit.scale)
    assert found == pytest.approx((2, 10, 1_000_000 / 400), rel=0.04)
