"""Close binaries and collisions, against COSMIC's own Python package."""

from pathlib import Path

import numpy as np
import pytest
from command import assert_same_run, diagnostics, last_stars, sets, snapshots, stars, write
from orbits import AU, MYR, RSUN, C, G, binary, elements, events, flyby, given, with_third

SAMPLES = Path(__file__).parents[1] / "samples/stellar"
DAY = MYR / 365.25e6


def axis_of(mass, days):
    return np.cbrt(G * mass * (days * DAY / (2 * np.pi)) ** 2)


def period_of(pair):
    a = elements(pair)[0]
    return 2 * np.pi * np.sqrt(a**3 / (G * pair["Masses"].sum())) / DAY if 0 < a < 1 else 0


def fates(cli, table, *settings):
    """How many of the binaries end as in COSMIC, when they all lie far apart in one run."""
    rng = np.random.default_rng(1)
    rows = [
        binary(m1, m2, axis_of(m1 + m2, days), e) + [0, *rng.normal(0, 1e4, 3), 0, 0, 0]
        for m1, m2, days, e in table[["first_mass", "second_mass", "period", "eccentricity"]]
    ]
    evolution = f"stellar_evolution={{metallicity={table['metallicity'][0]},kick_sigma=0}}"
    cli.run(given(np.vstack(rows)), evolution, f"run.end={table['end'][0]} Myr", *settings)
    last, same = last_stars(), 0
    for k, row in enumerate(table):
        pair = {
            name: column[last["ParticleIDs"] // 2 == k]
            for name, column in last.items()
            if len(column) == len(last["Masses"])
        }
        left = [(row[f"{each}_type"], row[f"{each}_final_mass"]) for each in ("first", "second")]
        expected = [star for star in left if star[0] < 15]
        found = list(zip(pair["StellarType"], pair["Masses"], strict=True))
        days = period_of(pair) if len(found) == 2 else 0
        same += np.ravel(sorted(found)) == pytest.approx(
            np.ravel(sorted(expected)), rel=0.02
        ) and days == pytest.approx(row["final_period"], rel=0.1)
    return same


@pytest.mark.parametrize(
    ("metallicity", "settings"), [(0.02, []), (0.001, []), (0.001, ["run.dt=0.02 Myr"])]
)
def test_binaries_end_with_cosmics_types_masses_and_periods(cli, metallicity, settings):
    lines = (SAMPLES / "binaries.csv").read_text().splitlines()
    table = np.genfromtxt([line for line in lines if line[0] != "#"], delimiter=",", names=True)
    assert fates(cli, table[table["metallicity"] == metallicity], *settings) >= 18


@pytest.mark.parametrize(
    ("name", "types", "masses", "days"),
    [
        ("black-hole-eats-companion", [14], [6.04], None),
        ("double-white-dwarf", [11, 11], [0.731, 0.766], 2.2),
        ("white-dwarf-donor", [13, 10], [1.48, 0.008], 0.065),
        ("very-massive", [14], [9.2], None),
    ],
)
def test_stars_end_as_in_cosmic(cli, name, types, masses, days):
    cli.run(SAMPLES / f"{name}.toml")
    last = last_stars()
    assert last["StellarType"].tolist() == types
    assert last["Masses"] == pytest.approx(masses, rel=0.01, abs=0.001)
    assert days is None or period_of(last) == pytest.approx(days, rel=0.02)


def test_two_massive_stars_become_black_holes_that_merge(cli):
    cli.run(SAMPLES / "black-hole-pair.toml")
    story = ["mass_transfer", "mass_transfer_end", "supernova"] * 2 + ["gw_merger"]
    story.insert(5, "common_envelope")
    log = events()
    assert [row["kind"] for row in log] == story
    assert (log[-1]["mass"], log[-1]["other_mass"]) == pytest.approx((13.9, 13.3), abs=0.1)
    assert log[1]["time_myr"] - log[0]["time_myr"] == pytest.approx(0.028, rel=0.1)
    assert log[1]["mass"] == log[0]["mass"] > 2 * log[1]["mass_after"]


def test_a_collision_far_from_the_origin_leaves_no_error(cli):
    """Places there are rounded to 1e-5 of the distance at which the step ends."""
    hit = flyby(2, 1, RSUN, 500, 100 * RSUN) + [0, 1e4, 1e4, 0, 0, 0, 0]
    others = np.column_stack(
        [
            np.ones(5),
            1e4 * np.eye(5, 6) * [1, 1, 1, 0, 0, 0] + np.arange(5)[:, None] * [1e3, 0, 0, 0, 0, 0],
        ]
    )
    cli.run(given(np.vstack([hit, others])), "stellar_evolution={}", "run.end=1 Myr")
    assert len(events("collision")) == 1
    assert np.abs(diagnostics()["energy_error"]).max() < 1e-8


def test_a_light_star_hardly_rejuvenates_a_heavy_one(cli):
    cli.run(SAMPLES / "rejuvenation.toml")
    assert events("supernova")[0]["time_myr"] == pytest.approx(4.6, rel=0.02)


def test_transfer_takes_time_and_goes_on_from_a_snapshot(cli):
    settings = ["run.end=600 Myr", "output.snapshot_every=50 Myr"]
    cli.run(SAMPLES / "white-dwarf-donor.toml", *settings, output="whole")
    before, now, after = (stars(path) for path in snapshots("whole")[-3:])
    rate = (after["Masses"][1] - before["Masses"][1]) / 100e6
    assert now["MassTransferRate"][1] == pytest.approx(rate, rel=0.6)
    assert now["MassTransferRate"][0] > 0
    assert now["RotationPeriod"][0] * 86400 < 0.03  # The neutron star has been spun up.

    path = snapshots("whole")[-2]
    following = write("next.toml", f'cluster = {{model = "file", path = "{path}"}}')
    cli.run(following, "stellar_evolution={}", "run.end=600 Myr")
    assert last_stars()["Masses"] == pytest.approx(after["Masses"], rel=1e-9)
    assert events() == []


@pytest.mark.parametrize("relativity", ["true", "false"])
def test_gravitational_waves_are_counted_once(cli, relativity):
    a, mass = 2 * RSUN, 0.6
    settings = ["cluster.stellar_type=white_dwarf", f"gravity.relativity={relativity}"]
    cli.run(given(binary(mass, mass, a)), "stellar_evolution={}", "run.end=2 Gyr", *settings)
    shrinking = 4 * 12.8 * 2 * (G * mass) ** 3 / C**5 * 2000 * MYR  # Peters (1964).
    expected = shrinking if relativity == "true" else 0
    assert a**4 - elements(last_stars())[0] ** 4 == pytest.approx(expected, abs=0.05 * shrinking)


def test_tides_act_on_the_orbit_that_kozai_cycles_give(cli):
    inner = binary(2.5, 1, 2 * AU, 0.01, inclination=np.radians(77))
    settings = ["stellar_evolution={}", "gravity.relativity=false", "run.end=12 Myr"]
    cli.run(given(inner), *settings, "cluster.stellar_type=[4,1]", output="alone")
    assert elements(last_stars("alone"))[0] == pytest.approx(2 * AU, rel=0.01)
    cli.run(given(with_third(inner, 1, 300 * AU)), *settings, "cluster.stellar_type=[4,1,1]")
    last = last_stars()
    assert len(last["Masses"]) == 3 and elements(last)[0] < 1.8 * AU


def test_a_hit_on_a_giant_can_leave_a_close_binary_even_within_a_triple(cli):
    rows = with_third(flyby(2, 10, 30 * RSUN, 5, 1e-3), 1, 1000 * AU)
    settings = ["stellar_evolution={}", "cluster.stellar_type=['pulsing_agb','black_hole',1]"]
    cli.run(given(rows), *settings, "run={end='0.001 Myr',dt='0.1 Myr'}")
    (row,), last = events("common_envelope"), last_stars()
    assert (row["id"], last["StellarType"].tolist()) == (0, [11, 14, 1])
    assert elements(last)[0] == pytest.approx(row["semi_major_axis"], rel=1e-3)
    motion = np.average(last["Velocities"][:2], axis=0, weights=last["Masses"][:2])
    before = np.average(rows[:2, 4:], axis=0, weights=rows[:2, 0])
    assert motion == pytest.approx(before, abs=0.2)  # That is the third star's pull.
    assert np.abs(diagnostics()["energy_error"]).max() < 1e-6


def test_a_share_of_the_mass_can_be_lost_in_a_collision(cli):
    settings = ["stellar_evolution={}", "collisions.mass_loss_fraction=0.1", "run.end=0.001 Myr"]
    cli.run(given(flyby(1, 0.8, 0.5 * RSUN, 5, 1e-3)), *settings)
    assert last_stars()["Masses"] == pytest.approx([0.9 * 1.8])


@pytest.mark.parametrize("mass", [0, 1e-3])
def test_a_giant_engulfs_its_planet(cli, mass):
    rows = np.vstack([binary(5, mass, 0.3 * AU), [1, 10, 0, 0, 0, 0.05, 0]])
    cli.run(given(rows), "stellar_evolution={}", "run.end=125 Myr")
    (row,) = events("engulfment")
    assert (row["id"], row["other_id"], row["stellar_type"]) == (0, 1, 3)
    assert last_stars()["ParticleIDs"].tolist() == [0, 2]
    assert np.abs(last_stars()["Velocities"][0]).max() < 0.05


CLOSE = """
[cluster]
model = "plummer"
n = 40
half_mass_radius = "1 pc"
imf = {kind = "kroupa", min = "12 Msun", max = "38 Msun"}
binaries = {fraction = 1, min_semi_major_axis = "20 Rsun", max_semi_major_axis = "40 Rsun"}
[stellar_evolution]
age = "6 Myr"
[output]
snapshot_every = "1 Myr"
diagnostics_every = "0.5 Myr"
"""


def test_neither_threads_nor_a_stop_in_overflow_leave_a_trace(cli):
    scenario = write("close.toml", CLOSE)
    cli.run(scenario, "run.end=3 Myr", output="whole", flags=["--threads", "1"])
    cli.run(scenario, "run.end=2 Myr", flags=["--threads", "2"])
    assert last_stars()["MassTransferRate"].min() < 0
    cli("resume", "out", *sets("run.end=3 Myr"))
    assert_same_run("out", "whole")
    assert not list(Path().glob("**/fort.*"))

    cli.run(scenario, "run.end=3 Myr", "output.diagnostics_every=0.07 Myr", output="often")
    assert Path("often/events.csv").read_bytes() == Path("whole/events.csv").read_bytes()
    assert np.array_equal(last_stars("often")["Coordinates"], last_stars()["Coordinates"])
