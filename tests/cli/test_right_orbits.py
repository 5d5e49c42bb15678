"""Orbits that go wrong with no sign in the energy, unless each effect acts at its own time.

The values for triples are from direct integration with the post-Newtonian terms of order 1 and 2.5.
"""

from pathlib import Path

import numpy as np
import pytest
import tomllib
from command import diagnostics, last_stars, snapshots, stars
from orbits import AU, binary, elements, events, given

import kickdrift

SAMPLES = Path(__file__).parents[1] / "samples/orbits"


def largest_error():
    return np.abs(diagnostics()["energy_error"]).max()


def test_a_kozai_cycle_merges_two_black_holes_at_the_true_time(cli):
    cli.run(SAMPLES / "kozai-merger.toml")
    (merger,) = events("gw_merger")
    assert merger["time_myr"] == pytest.approx(0.2890, rel=0.02)


def test_a_slightly_less_inclined_pair_survives(cli):
    """It is moved out of the core, where a flyby may well tilt it enough to merge."""
    scenario = tomllib.loads((SAMPLES / "kozai-survivor.toml").read_text())["cluster"]
    rows = np.array(scenario["stars"])
    rows[:3, 1] += 15
    types = f"cluster.stellar_type={scenario['stellar_type']}"
    cli.run(given(rows), types, "stellar_evolution={}", "run.end=60 Myr")
    assert not events("gw_merger")
    # From 20 au. The loss goes as the sixth power of the least j, and the reference itself ends at
    # 19.0 or 19.2 au, by its tolerance.
    assert 0.6 < 20 - elements(last_stars())[0] / AU < 1.6


def test_relativity_does_not_damp_the_cycles(cli):
    cli.run(SAMPLES / "kozai-cycles.toml", "output.snapshot_every=0.0002 Myr")
    later = [elements(stars(path))[1] for path in snapshots()[100:]]
    assert (min(later), max(later)) == pytest.approx((0.16, 0.87), abs=0.02)


def test_a_superwind_that_is_shorter_than_the_period_unbinds_a_wide_pair(cli):
    cli.run(SAMPLES / "wide-binary-wind.toml")
    assert elements(last_stars())[0] < 0


def test_it_leaves_a_closer_pair_eccentric(cli):
    cli.run(given(binary(4, 0.5, 1000 * AU)), "stellar_evolution={}", "run.end=230 Myr")
    assert elements(last_stars())[1] == pytest.approx(0.43, abs=0.05)


@pytest.mark.parametrize("name", ["supernova-bystanders", "supernova-bystanders-2"])
def test_a_supernova_leaves_other_binaries_alone(cli, name):
    without_tides = "stellar_evolution.cosmic={tflag=0,acc2=0}"  # Then only winds change a M.
    cli.run(SAMPLES / f"{name}.toml", "output.snapshot_every=0.5 Myr", without_tides)
    run = kickdrift.open_run("out")
    assert largest_error() < 1e-5
    log, checked = run.events, 0
    for before, after in zip(run[:-1], run[1:], strict=True):
        since = (log["time_myr"] > before.time) & (log["time_myr"] <= after.time)
        if "supernova" not in log["kind"][since]:
            continue
        involved = {*log["id"][since], *log["other_id"][since].compressed()}
        involved |= {*before.ids[before.mass_transfer_rate != 0]}
        pairs = kickdrift.find_binaries(before)
        for ids, a in zip(pairs.ids, pairs.semi_major_axis, strict=True):
            if involved & {*ids} or a > 100 * AU:
                continue
            earlier, later = (each[np.isin(each.ids, ids)] for each in (before, after))
            (now,) = kickdrift.find_binaries(later).semi_major_axis
            assert now * later.mass.sum() == pytest.approx(a * earlier.mass.sum(), rel=1e-3)
            checked += 1
    assert checked > 0


def test_a_collision_within_a_triple_ends_in_one_star(cli):
    cli.run(SAMPLES / "collision-in-triple.toml")
    assert last_stars()["Masses"].max() == pytest.approx(6.5)
    assert diagnostics()["work"][-1] < 1e8


def test_a_product_can_be_hit_at_once(cli):
    cli.run(SAMPLES / "second-hit-missed.toml")
    assert [each["other_id"] for each in events("collision")] == [1, 2]
    assert last_stars()["Masses"].max() == pytest.approx(21)


@pytest.mark.parametrize("seed", [5, 6])
def test_the_default_step_of_a_softened_run_allows_for_kicks(cli, seed):
    cli.run(SAMPLES / "softened-kicks.toml", f"cluster.seed={seed}")
    assert largest_error() < 5e-4


def test_supernovae_act_when_they_happen_however_long_the_step(cli):
    cli.run(SAMPLES / "softened-late-supernovae.toml")
    delays = [each["logged_time_myr"] - each["time_myr"] for each in events("supernova")]
    assert len(delays) > 5
    assert np.abs(delays).max() < 1e-6


def test_a_tracer_that_falls_straight_at_a_point_mass_comes_back(cli):
    cli.run(SAMPLES / "cusp.toml")
    last = last_stars()
    position, velocity = last["Coordinates"][0], last["Velocities"][0]
    assert velocity @ velocity / 2 - 1 / np.linalg.norm(position) == pytest.approx(-1, abs=1e-3)
    assert position[0] > 0.5


def test_two_lone_stars_go_round_the_galaxy(cli):
    cli.run(SAMPLES / "two-stars-on-an-orbit.toml", "run.end=1.5 Gyr")
    assert largest_error() < 1e-4
