"""Stars with no softening. scripts/validate-encounters has the long forms."""

import re
from pathlib import Path

import numpy as np
import pytest
import rebound
from command import assert_same_run, diagnostics, last_stars, sets, snapshots, stars, write

import kickdrift

DATA = Path(__file__).parents[3] / "shared" / "data"
TIGHT_BINARIES = "cluster.binaries={fraction=1,min_semi_major_axis=1e-9,max_semi_major_axis=1e-2}"


def given(rows):
    rows = np.array(rows, dtype=float).tolist()
    return write("given.toml", f'[cluster]\nmodel = "stars"\nstars = {rows}\n')


def largest_error():
    return np.abs(diagnostics()["energy_error"]).max()


def misses_of_ias15(duration):
    """How far each star of the last snapshot is from where REBOUND takes it from the first."""
    start = stars(snapshots()[0])
    simulation = rebound.Simulation()
    for m, (x, y, z), (vx, vy, vz) in zip(
        start["Masses"], start["Coordinates"], start["Velocities"], strict=True
    ):
        simulation.add(m=m, x=x, y=y, z=z, vx=vx, vy=vy, vz=vz)
    simulation.integrate(duration)
    expected = [star.xyz for star in simulation.particles]
    return np.linalg.norm(last_stars()["Coordinates"] - expected, axis=1)


@pytest.mark.parametrize("end", [0.5, -0.5])
def test_a_cluster_follows_ias15_either_way_in_time(cli, end):
    cli.run("core-collapse", "cluster.n=128", f"run.end={end}")
    assert 'integrator = "nested"' in Path("out/scenario.toml").read_text()
    misses = misses_of_ias15(end)
    assert np.median(misses) < 1e-7
    assert misses.max() < 1e-4


def test_slow_binaries_follow_ias15_in_the_short_steps_of_a_gpu(each_backend):
    binaries = "cluster.binaries={fraction=0.3,min_semi_major_axis=4e-3,max_semi_major_axis=8e-3}"
    steps = [f"run.dt={2**-10}", "run.split_radius=0.01", "run.end=0.02"]
    outputs = "output={snapshot_every=0.02,diagnostics_every=0.02}"
    each_backend.run("core-collapse", "cluster.n=140", binaries, *steps, outputs)
    misses = misses_of_ias15(0.02)
    assert np.median(misses) < 1e-8
    assert misses.max() < 1e-6


def test_a_wide_radius_that_is_given_does_not_shorten_the_step_without_end(cli):
    """Half the step leaves as many neighbours."""
    cluster = ["cluster.n=80", "cluster.imf.kind=kroupa", "run.split_radius=2.5", "run.end=2"]
    said = cli.run("core-collapse", *cluster).stdout
    assert int(re.search(r"after (\d+) steps", said)[1]) < 400


@pytest.mark.parametrize(("tolerance", "miss"), [(1e-6, 5e-7), (1e-8, 1e-7)])
def test_heavy_stars_and_binaries_follow_ias15_on_each_back_end(each_backend, tolerance, miss):
    """Most of the miss is the quadrupole of the binaries, which distant stars do not feel."""
    each_backend.run(
        "core-collapse",
        "cluster.n=40",
        'cluster.imf={kind="kroupa",min="0.1 Msun",max="10 Msun"}',
        "cluster.binaries={fraction=0.2,min_semi_major_axis=1e-3,max_semi_major_axis=1e-2}",
        "run.end=0.125",
        f"run.tolerance={tolerance}",
    )
    assert np.median(misses_of_ias15(0.125)) < miss
    assert largest_error() < 1e-6


def test_tracers_follow_ias15_and_move_no_star(cli):
    cli.run("core-collapse", "cluster.n=100", "run.end=0")
    first = last_stars()
    rows = np.column_stack([first["Masses"], first["Coordinates"], first["Velocities"]])
    rows[60:, 0] = 0
    cli.run(given(rows), "run.end=1", flags=["--overwrite"])
    misses = misses_of_ias15(1)
    assert np.median(misses[:60]) < 1e-7
    assert np.median(misses[60:]) < 1e-7


def test_the_pythagorean_problem_leaves_the_published_binary(cli):
    cli.run("pythagorean", "output.snapshot_every=70")
    binaries = kickdrift.find_binaries(kickdrift.open_run("out")[-1])
    assert binaries.mass.tolist() == [[5, 4]]
    assert binaries.semi_major_axis[0] == pytest.approx(0.5525, abs=0.002)
    assert binaries.eccentricity[0] == pytest.approx(0.9887, abs=0.0002)


@pytest.mark.parametrize("miss", [0, 1e-9, 1e-4])
def test_two_stars_that_meet_head_on_in_a_cluster_bounce(cli, miss):
    cli.run("core-collapse", "cluster.n=30", "run.end=0")
    first = last_stars()
    half = np.column_stack([first["Masses"] / 2, first["Coordinates"], first["Velocities"]])
    # In a cluster that is its own image through the origin, the pair stays on course for it.
    half[0, 1:] = [0.01, miss, 0, -1, 0, 0]
    rows = np.vstack([half, half * [1, -1, -1, -1, -1, -1, -1]])
    result = cli.run(given(rows), "run.end=0.02", flags=["--overwrite"])
    assert last_stars()["Coordinates"][0, 0] > 0.005
    assert largest_error() < 1e-6
    assert "warning" not in result.stderr


@pytest.mark.skipif(not DATA.exists(), reason="needs the shared input files")
@pytest.mark.parametrize(
    ("name", "units", "bound"),
    [
        ("nbabel/input1k", "nbody", 1e-6),
        ("mcluster/pl_C5_u1.dat.10", "Msun,pc,km/s", 5e-6),
        ("mcluster/bin95_C5_u1.dat.10", "Msun,pc,km/s", 1e-5),
    ],
)
def test_other_codes_clusters_keep_their_energy_for_a_time_unit(cli, name, units, bound):
    end = "run.end=1" if units == "nbody" else "run.end=1 nbody"
    cli.run(
        "core-collapse",
        f'cluster={{model="file",path="{DATA / name}",units="{units}"}}',
        end,
        "output=default",
    )
    assert largest_error() < bound


def test_the_tightest_binaries_stay_whole_in_snapshots_and_through_convert(cli):
    cli.run("core-collapse", "cluster.n=200", TIGHT_BINARIES, "run.end=1", "output=default")
    assert largest_error() < 1e-5
    cli("convert", snapshots()[-1], "copy.hdf5")

    def tightest(path):
        return np.sort(kickdrift.find_binaries(kickdrift.load(path)).semi_major_axis)[:10]

    before = tightest(snapshots()[0])
    assert before[-1] < 1e-7  # Doubles alone would hold these to 1e-9 at best.
    assert tightest("copy.hdf5") == pytest.approx(before, rel=1e-11, abs=0)


def test_a_run_with_tight_binaries_is_extended_on_other_threads_to_the_same_bits(cli):
    settings = [
        "cluster.n=500",
        TIGHT_BINARIES,
        "output={snapshot_every=0.1,diagnostics_every=0.05}",
    ]
    cli.run("core-collapse", *settings, "run.end=0.4", output="whole", flags=["--threads=1"])
    cli.run("core-collapse", *settings, "run.end=0.2", flags=["--threads=2"])
    cli("resume", "out", *sets("run.end=0.4"), "--threads=3")
    assert_same_run("out", "whole")


def test_a_tighter_tolerance_lowers_the_error_even_beyond_single_precision(cli):
    errors = []
    for tolerance in (1e-4, 1e-6, 1e-8, 1e-10, 1e-12):
        settings = ["cluster.n=64", "run.end=1", "output=default", f"run.tolerance={tolerance}"]
        cli.run("core-collapse", *settings, flags=["--overwrite"])
        errors.append(largest_error())
        assert errors[-1] < 2 * tolerance  # It is that of one interval, and there are up to 200.
    assert errors == sorted(errors, reverse=True)


def test_an_error_that_the_guard_cannot_cure_is_reported_and_stops_the_run(cli):
    beyond_floats = [
        "gravity.precision=single",
        "run.tolerance=1e-14",
        "run.max_energy_error=1e-12",
    ]
    stderr = cli.run(
        "core-collapse", "cluster.n=20", "run.end=0.1", "output=default", *beyond_floats, code=3
    ).stderr
    assert "even at the shortest step" in stderr
    assert "past run.max_energy_error" in stderr


def test_a_close_encounter_of_heavy_stars_does_not_set_the_step(cli):
    cli.run("core-collapse", "cluster.n=200", "run.end=0")
    first = last_stars()
    rows = np.column_stack([first["Masses"], first["Coordinates"], first["Velocities"]])
    alone = diagnostics()["step"][0]
    passing = [[0.05, 0, 0, 0, -150, 0, 0], [0.05, 0, 1e-5, 0, 150, 0, 0]]
    cli.run(given(np.vstack([rows, passing])), "run.end=0", flags=["--overwrite"])
    assert diagnostics()["step"][0] == alone


def test_a_slow_run_names_the_stars_that_slow_it(cli):
    cli.run("core-collapse", "cluster.n=64", "run.end=0")
    first = last_stars()
    rows = np.column_stack([first["Masses"], first["Coordinates"], first["Velocities"]])
    # In place of the first star, a compact triple, which this tolerance does not let be averaged.
    mass, inner, outer = rows[0, 0] / 3, 1.5e-5, 4.5e-5
    triple = np.tile(rows[0], (3, 1))
    triple[:, 0] = mass
    triple[:, 1] += np.array([-1, 1, 0]) * inner / 2 + np.array([-1, -1, 2]) * outer / 3
    triple[:, 5] -= np.array([-1, 1, 0]) * np.sqrt(2 * mass / inner) / 2
    triple[:, 5] += np.array([-1, -1, 2]) * np.sqrt(3 * mass / outer) / 3
    result = cli.run(
        given(np.vstack([rows[1:], triple])),
        "run.end=0.06",
        "run.tolerance=1e-8",
        flags=["--overwrite"],
    )
    assert re.search(r"times slower .* stars 63 and 64", result.stderr)


def test_the_default_precision_holds_the_tolerance_for_a_small_cluster_in_the_galaxy(cli):
    done = cli.run("hyades", "cluster.n=60", "cluster.orbit.rewind=50 Myr")
    assert "shortest step" not in done.stderr and largest_error() < 1e-6
    fixed = cli.run(
        "hyades", "cluster.n=60", "cluster.orbit.rewind=0", "run.dt=0.01 Myr", output="fixed"
    )
    assert "double precision" in fixed.stderr
    large = cli.run("hyades", "cluster.n=5000", "cluster.orbit.rewind=0", output="large")
    assert "single precision" in large.stderr


def test_a_pair_that_a_supernova_has_just_parted_survives_a_very_short_step(cli):
    # Two helium stars explode 24 years apart, where a double resolves only 1e-5 of their orbits.
    dice = np.random.default_rng(1)
    rows = [[0.5, *dice.normal([8000, 0, 0], 0.5), *dice.normal(0, 0.3, 3), 1] for _ in range(30)]
    for mass, y in (8.025, -0.4), (8.031, 0.6):
        speed, share = np.sqrt(4.30091e-3 * (mass + 1.5) / 1e-7), 1.5 / (mass + 1.5)
        rows.append([mass, 8000.1, y, 0, 0, -share * speed, 0, 8])
        rows.append([1.5, 8000.1 + 1e-7, y, 0, 0, (1 - share) * speed, 0, 13])
    np.savetxt("stars.csv", rows, "%.17g", ",", header="m,x,y,z,vx,vy,vz,stellar_type", comments="")
    table = "cluster={model='file',path='stars.csv',units='Msun,pc,km/s'}"
    kicks = "stellar_evolution={kick_sigma='600 km/s'}"
    result = cli.run("king", table, kicks, "run={end='0.03 Myr'}", "output=default")
    assert Path("out/events.csv").read_text().count("binary_broken") == 2
    assert "shortest step" not in result.stderr
    assert largest_error() < 2e-6
