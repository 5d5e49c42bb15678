"""Collisions and relativity, on each path that a pair can take."""

import numpy as np
import pytest
from command import diagnostics, last_stars, snapshots, stars
from orbits import (
    AU,
    MYR,
    RSUN,
    C,
    G,
    among_others,
    binary,
    eccentricity_vector,
    elements,
    events,
    flyby,
    given,
    with_third,
)

RELATIVITY = "gravity.relativity=true"


def assert_books_hold(limit=1e-5):
    assert np.abs(diagnostics()["energy_error"]).max() < limit


@pytest.mark.parametrize("in_cluster", [False, True])
@pytest.mark.parametrize("speed", [3, 300])
def test_stars_collide_if_they_pass_within_their_radii(cli, speed, in_cluster):
    def run(pericentre, output):
        rows = flyby(1, 2, pericentre, speed, 100 * AU)
        scenario = given(among_others(rows) if in_cluster else rows)
        cli.run(scenario, "collisions={}", "run.end=0.01 Myr", output=output)
        return last_stars(output)

    touching = run(10 * RSUN, "wide")["StellarRadius"][:2].sum() * RSUN
    assert touching == pytest.approx((0.89 + 1.61) * RSUN, rel=0.02)
    assert run(1.01 * touching, "near")["Masses"][:2].tolist() == [1, 2]
    merged = run(0.99 * touching, "out")
    assert (merged["ParticleIDs"][0], merged["Masses"][0]) == (1, pytest.approx(3))
    assert np.linalg.norm(merged["Velocities"][0]) < 0.01
    assert_books_hold()


def test_a_head_on_collision_is_logged_with_its_orbit(cli):
    rows = [[1, 0, 0, 0, 0, 0, 0], [1, 10 * AU, 0, 0, 0, 0, 0]]
    cli.run(given(rows), "collisions={}", "run.end=20 yr")
    (row,) = events("collision")
    assert (row["semi_major_axis_before"], row["eccentricity_before"]) == pytest.approx((5 * AU, 1))
    fall = np.pi * np.sqrt((5 * AU) ** 3 / (2 * G)) / MYR
    assert row["encounter_time_myr"] == pytest.approx(fall, rel=0.03)
    assert last_stars()["Coordinates"][0] == pytest.approx([5 * AU, 0, 0], abs=1e-6 * AU)


@pytest.mark.parametrize("outer", [0.06, 0.3])
def test_a_close_companion_keeps_its_orbit_round_stars_that_have_collided(cli, outer):
    rows = among_others(with_third(binary(1, 1, 0.01 * AU, 0.9), 1, outer * AU))
    done = cli.run(given(rows), "collisions={}", "run.end=2 Myr")
    assert len(events("collision")) == 1
    assert elements(last_stars())[0] == pytest.approx(outer * AU, rel=0.01)
    assert "warning" not in done.stderr
    assert_books_hold(1e-7)  # Of the cluster's energy, which is a millionth of the triple's.


def test_collisions_can_be_switched_off(cli):
    settings = ["stellar_evolution={}", "collisions.enabled=false", "run.end=0.01 Myr"]
    cli.run(given(flyby(1, 2, RSUN, 30, 100 * AU)), *settings)
    assert last_stars()["Masses"].tolist() == [1, 2]


@pytest.mark.parametrize(("share", "mass"), [(1.05, 27), (0.95, 27.25)])
def test_a_black_hole_tears_a_star_apart_within_its_tidal_radius(cli, share, mass):
    settings = ["collisions.swallowed_fraction=0.25", "cluster.stellar_type=['black_hole',1]"]
    cli.run(given(flyby(27, 1, share * 3 * 0.888 * RSUN, 30, 100 * AU)), *settings, "run.end=1 kyr")
    assert last_stars()["Masses"][0] == mass
    assert len(events("disruption")) == (share < 1)


@pytest.mark.parametrize(
    ("outer", "tolerance"), [(9, 1e-9), (30, 1e-6)], ids=["direct", "averaged"]
)
@pytest.mark.parametrize(("degrees", "count"), [(94, 2), (60, 3)])
def test_kozai_cycles_drive_stars_together(cli, outer, tolerance, degrees, count):
    rows = with_third(binary(1, 1, AU, 0.01, np.radians(degrees)), 1, outer * AU)
    cli.run(given(rows), "collisions={}", f"run={{end='{8 * outer**3} yr',tolerance={tolerance}}}")
    assert len(last_stars()["Masses"]) == count
    assert_books_hold()


@pytest.mark.parametrize(("relativity", "least", "most"), [("false", 0.9, 1), ("true", 0, 0.12)])
def test_precession_quenches_kozai_cycles(cli, relativity, least, most):
    rows = with_third(binary(10, 10, 0.1 * AU, 0.1, np.radians(80)), 10, 20 * AU)
    settings = [f"gravity.relativity={relativity}", "output.snapshot_every=500 yr"]
    settings.append("run.tolerance=1e-6")
    cli.run(given(rows), *settings, "run.end=0.06 Myr")
    assert least < max(elements(stars(path))[1] for path in snapshots()) < most
    assert_books_hold()


def test_a_quenched_triple_keeps_its_shape_and_stays_cheap_within_a_wider_orbit(cli):
    triple = with_third(binary(5, 1, 0.05 * AU, 0.1, np.radians(80)), 1, 10 * AU)
    rows = among_others(with_third(triple, 1, 1000 * AU))
    done = cli.run(given(rows), RELATIVITY, "run.end=1 Myr")
    assert elements(last_stars()) == pytest.approx((0.05 * AU, 0.1), rel=0.01)
    assert "slower" not in done.stderr


@pytest.mark.parametrize(
    ("m1", "m2", "a", "e", "years"),
    [
        (10, 10, 0.01, 0, 1.60571e6),
        (30, 20, 0.1, 0, 1.07047e9),
        (30, 20, 0.1, 0.7, 1.01152e8),
        (30, 20, 1, 0.99, 1.78615e7),
    ],
)
def test_black_holes_merge_when_peters_says(cli, m1, m2, a, e, years):
    cli.run(given(binary(m1, m2, a * AU, e)), RELATIVITY, f"run.end={1.1 * years} yr")
    (row,) = events("gw_merger")
    assert row["encounter_time_myr"] == pytest.approx(years / 1e6, rel=0.01)


def test_a_binary_within_a_cluster_merges_on_time_and_recoils(each_backend):
    rows = among_others(binary(10, 5, 0.005 * AU))
    types = [14, 14] + [1] * 60
    settings = [RELATIVITY, "collisions={}", f"cluster.stellar_type={types}", "run.end=0.5 Myr"]
    each_backend.run(given(rows), *settings)
    (row,), last = events("gw_merger"), last_stars()
    assert row["encounter_time_myr"] == pytest.approx(1.60571 * 2000 / 750 / 16, rel=0.02)
    found = [last["Masses"][0] / 15, np.linalg.norm(last["Spin"][0]), row["kick"]]
    assert found == pytest.approx([0.96045, 0.62272, 156.71], rel=1e-4)
    assert last["Spin"][0, 2] == pytest.approx(0.62272, rel=1e-3)
    assert np.linalg.norm(last["Velocities"][0]) == pytest.approx(156.71, abs=1)
    assert_books_hold()


@pytest.mark.parametrize("third", [None, 300, 8], ids=["alone", "averaged", "direct"])
def test_the_hulse_taylor_pulsar_turns_and_shrinks_as_observed(cli, third):
    a = 1.949124e6 / 6.957e5 * RSUN
    rows = binary(1.4398, 1.3886, a, 0.6171334)
    if third:
        rows = with_third(rows, 0, third * a)
    cli.run(given(rows), RELATIVITY, "run.end=2 yr")
    later, vector = eccentricity_vector(last_stars())
    assert np.degrees(np.arctan2(-vector[1], -vector[0])) / 2 == pytest.approx(4.22660, rel=1e-4)
    period_change = 1.5 * (later / a - 1) * 0.322997448911 / (2 * 365.25)
    assert period_change == pytest.approx(-2.40253e-12, rel=2e-3)
    gain = G * 1.4398 * 1.3886 / 2 * (1 / a - 1 / later)
    assert diagnostics()["gravitational_wave_energy"][-1] == pytest.approx(gain, rel=2e-3)


@pytest.mark.parametrize("share", [0.97, 1.03])
def test_black_holes_that_pass_closely_enough_are_captured(cli, share):
    widest = 20 * G / C**2 * (85 * np.pi / (24 * np.sqrt(2)) * (C / 10) ** 2) ** (2 / 7)
    cli.run(given(flyby(10, 10, share * widest, 10, 1000 * AU)), RELATIVITY, "run.end=1 Myr")
    assert len(events("gw_merger")) == (share < 1)
    assert_books_hold()
