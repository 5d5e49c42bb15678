"""A run from its scenario to its folder."""

import os
import pty
import re
import subprocess
import sys
from pathlib import Path

import numpy as np
import pytest
import rebound
from command import (
    PAIR,
    assert_same_run,
    bits,
    contents,
    diagnostics,
    finish,
    last_stars,
    sets,
    snapshots,
    stars,
    time_of,
    write,
)

ROOT = Path(__file__).parents[2]
SHARED = ROOT.parent / "shared"
SCENARIOS = sorted(path.stem for path in (ROOT / "scenarios").glob("*.toml"))
SMALL = ["cluster.n=64", "run.end=0.5"]


@pytest.mark.skipif(not SHARED.exists(), reason="needs the shared input files")
def test_a_real_cluster_keeps_its_energy_and_opens_in_yt_and_pynbody(cli):
    cluster = f'cluster={{model="file",units="nbody",path="{SHARED}/data/nbabel/input2k"}}'
    cli.run("plummer", cluster, "run.dt=1/1024", "run.end=1")
    energy = diagnostics()["total_energy"]
    assert np.abs(energy / energy[0] - 1).max() < 1e-6
    check = [sys.executable, SHARED / "tools/check_snapshot.py", snapshots()[-1]]
    assert "OK; compared with h5py: yt, pynbody" in subprocess.check_output(check, text=True)


@pytest.mark.parametrize(
    ("precision", "miss"), [("double", 1e-12), ("mixed", 1e-6), ("single", 1e-6)]
)
def test_a_whole_simulation_follows_rebound(each_backend, precision, miss):
    settings = ["cluster.n=70", "run.integrator=leapfrog-dkd", "run.dt=1/128", "run.end=0.25"]
    each_backend.run(
        "plummer", *settings, "output.snapshot_every=1", f"gravity.precision={precision}"
    )
    start = stars(snapshots()[0])
    simulation = rebound.Simulation()
    simulation.integrator, simulation.softening, simulation.dt = "leapfrog", 0.01, 1 / 128
    for m, (x, y, z), (vx, vy, vz) in zip(
        start["Masses"], start["Coordinates"], start["Velocities"], strict=True
    ):
        simulation.add(m=m, x=x, y=y, z=z, vx=vx, vy=vy, vz=vz)
    simulation.steps(32)
    expected = [star.xyz for star in simulation.particles]
    assert np.abs(last_stars()["Coordinates"] - expected).max() < miss


@pytest.mark.parametrize("name", SCENARIOS)
def test_each_built_in_scenario_is_listed_printed_and_runs(cli, name):
    assert re.search(rf"^{name} +\w", cli("scenarios").stdout, re.MULTILINE)
    text = cli("scenarios", name).stdout
    assert text == (ROOT / "scenarios" / f"{name}.toml").read_text()
    shorter = ["output=default"]
    if 'model = "stars"' not in text:
        shorter += [
            "cluster.n=100",
            "cluster.orbit.rewind=5 Myr"
            if "like = " in text or "rewind" in text
            else "run.end=0.1 trh",
        ]
    cli.run(write("mine.toml", text), *shorter)
    assert len(snapshots()) == 11
    assert np.abs(diagnostics()["energy_error"]).max() < 5e-3


def test_a_run_says_what_it_chose_and_how_it_went(cli):
    done = cli("run", "plummer", *sets(*SMALL))
    for words in [
        "back end    cpu",
        "N = 64",
        "virial ratio 0.5",
        "G = 1",
        "leapfrog, dt = ",
        "100%",
    ]:
        assert words in done.stderr
    assert "\r" not in done.stderr and "\033" not in done.stderr
    assert "Finished at t = 0.5" in done.stdout and "11 snapshots" in done.stdout
    names = {name for name in contents("runs/plummer") if not name.startswith((".", "snapshot"))}
    assert names == {
        "events.csv",
        "checkpoint.hdf5",
        "checkpoint_previous.hdf5",
        "diagnostics.csv",
        "scenario.toml",
    }
    quiet = cli.run("plummer", *SMALL, flags=["--quiet"])
    assert quiet.stdout == quiet.stderr == ""


def test_a_terminal_gets_a_bar(cli):
    screen, terminal = pty.openpty()
    finish(cli.start("run", "plummer", *sets(*SMALL), stderr=terminal), 0)
    os.close(terminal)
    assert "\r██████████ 100%" in os.read(screen, 65536).decode()


@pytest.mark.parametrize("integrator", ["leapfrog", "nested"])
def test_snapshots_fall_on_the_times_asked_for_and_never_change_the_orbit(cli, integrator):
    pair, method = write("pair.toml", PAIR), f"run.integrator={integrator}"
    cli.run(pair, method, "run.end=100", "output.snapshot_every=5", output="long")
    assert [time_of(path) for path in snapshots("long")] == list(range(0, 101, 5))

    awkward = [method, "run.end=1", "run.dt=0.03"]
    cli.run(pair, *awkward, "output.snapshot_every=0.1")
    times = [k / 10 for k in range(11)]
    assert [time_of(path) for path in snapshots()] == times
    assert set(times) <= set(diagnostics()["time_nbody"])
    cli.run(pair, *awkward, "output={snapshot_every=0.7,diagnostics_every=0.011}", output="other")
    assert bits(snapshots()[-1]) == bits(snapshots("other")[-1])


@pytest.mark.parametrize("integrator", ["yoshida6", "nested"])
def test_time_runs_backwards(cli, integrator):
    cli.run(write("pair.toml", PAIR), f"run.integrator={integrator}", "run.end=-10")
    expected = 0.5 * np.array([np.cos(-10), np.sin(-10), 0])
    assert np.abs(last_stars()["Coordinates"][1] - expected).max() < 1e-9


@pytest.mark.parametrize("integrator", ["leapfrog", "nested"])
def test_one_star_goes_straight_and_a_massless_one_is_a_tracer(cli, integrator):
    pair, method = write("pair.toml", PAIR), f"run.integrator={integrator}"
    cli.run(pair, method, "cluster.stars=[[1,1,2,3,1,0,-1]]", "run.end=2", output="lone")
    assert np.abs(last_stars("lone")["Coordinates"] - [3, 2, 1]).max() < 1e-12
    cli.run(pair, method, "cluster.stars=[[1,0,0,0,0,0,0],[0,1,0,0,0,1,0]]", "run.end=2")
    expected = [[0, 0, 0], [np.cos(2), np.sin(2), 0]]
    assert np.abs(last_stars()["Coordinates"] - expected).max() < 1e-4


@pytest.mark.parametrize("scenario", ["plummer", "hyades"])
def test_the_stored_scenario_repeats_the_run_from_anywhere_on_any_threads(cli, scenario):
    shorter = "cluster.orbit.rewind=0.3 nbody" if scenario == "hyades" else "run.end=0.01 trh"
    cli.run(scenario, "cluster.n=600", shorter, flags=["--threads=1"])
    Path("élan vital").mkdir()
    cli.run(Path("out/scenario.toml").absolute(), flags=["--threads=3"], cwd="élan vital")
    assert contents("out") == contents("élan vital/out")


def test_a_run_goes_on_from_the_time_of_its_input_file(cli):
    cli.run("plummer", *SMALL, "run.dt=1/256", "output.snapshot_every=0.25", output="first")
    Path("sub").mkdir()
    text = '[cluster]\nmodel = "file"\npath = "../first/snapshot_00001.hdf5"\n'
    cli.run(write("sub/next.toml", text), "gravity.softening=0.01", "run.dt=1/256", "run.end=0.5")
    assert time_of(snapshots()[0]) == 0.25
    assert bits(snapshots()[-1]) == bits(snapshots("first")[-1])


def test_a_key_has_the_same_effect_in_the_file_and_on_the_command_line(cli):
    keys = {
        "gravity": {"softening": "0.1", "precision": '"mixed"'},
        "run": {"integrator": '"forward4"', "start": "1", "end": "1.5", "dt": "0.01"},
        "output": {"snapshot_every": "0.2", "diagnostics_every": "0.07"},
        "cluster.orbit": {"position": "[3, 0, 0]", "velocity": "[0, 1, 0]"},
        "[field]": {"kind": '"harmonic"', "omega": "0.3"},
    }
    text, settings = PAIR, []
    for table, values in keys.items():
        text += f"[{table}]\n" + "".join(f"{key} = {value}\n" for key, value in values.items())
        settings += [f"{table.strip('[]')}.{key}={value}" for key, value in values.items()]
    cli.run(write("whole.toml", text), output="file")
    cli.run(write("pair.toml", PAIR), *settings)
    assert_same_run("out", "file")
    assert len(snapshots()) == 4


def test_results_are_never_overwritten_unasked(cli):
    cli.run("plummer", *SMALL)
    write("out/notes.txt", "mine")
    write("out/snapshot_final.hdf5", "mine too")
    before = contents()
    assert "already holds a run" in cli.error("run", "kepler", "-o", "out")
    assert "cluster.n" in cli.error(
        "run", "plummer", "-o", "out", "--overwrite", *sets("cluster.n=0")
    )
    from_inside = sets('cluster={model="file",path="out/snapshot_00003.hdf5"}')
    assert "would remove it" in cli.error(
        "run", "plummer", "-o", "out", "--overwrite", *from_inside
    )
    assert contents() == before

    cli.run("plummer", *SMALL, "output.snapshot_every=1", flags=["--overwrite"])
    assert [path.name for path in snapshots()] == [
        "snapshot_00000.hdf5",
        "snapshot_00001.hdf5",
        "snapshot_final.hdf5",
    ]
    assert contents()["notes.txt"] == b"mine"


@pytest.mark.parametrize("name", ["scenario.toml", "diagnostics.csv", "snapshot_00002.hdf5"])
def test_overwrite_spares_a_file_of_the_users_that_has_one_of_our_names(cli, name):
    Path("out").mkdir()
    write(f"out/{name}", "mine")
    assert "did not write it" in cli.error("run", "kepler", "-o", "out", "--overwrite")
    assert contents() == {name: b"mine"}


@pytest.mark.parametrize("dt", [0.01, 0.5])
def test_a_head_on_pair_under_leapfrog_stops_with_advice_and_its_last_good_state(cli, dt):
    falling = "cluster.stars=[[0.5,-0.5,0,0,0,0,0],[0.5,0.5,0,0,0,0,0]]"
    settings = sets(falling, "run.integrator=leapfrog", "run.end=5", f"run.dt={dt}")
    message = cli.error("run", write("pair.toml", PAIR), "-o", "out", *settings, code=3)
    assert "nested" in message and "checkpoint.hdf5" in message
    assert np.abs(diagnostics()["energy_error"]).max() < 0.01
    assert time_of("out/checkpoint.hdf5") == diagnostics()["time_nbody"][-1] < np.pi / 8**0.5


def test_a_state_that_is_not_finite_stops_the_run_even_with_no_limit(cli):
    meeting = "cluster.stars=[[1e-30,-1,0,0,1,0,0],[1e-30,1,0,0,-1,0,0]]"
    settings = sets(meeting, "run={integrator='leapfrog',end=5,dt=0.25,max_energy_error=inf}")
    assert "finite" in cli.error("run", write("pair.toml", PAIR), "-o", "out", *settings, code=3)
    assert np.isfinite(stars("out/checkpoint.hdf5")["Velocities"]).all()


def test_a_galactic_orbit_cannot_hide_an_error(cli):
    orbit = 'cluster.orbit={position=["8 kpc",0,0],velocity=[0,"90 km/s",0]}'
    settings = ["cluster.n=50", orbit, "gravity.softening=0.5 pc", "run.end=60 Myr"]
    settings.append("stellar_evolution=default")
    assert "forward4" in cli.run("hyades", *settings, output="fine").stderr
    assert np.abs(diagnostics("fine")["energy_error"]).max() < 2e-3
    dt = float(re.search(r'dt = "(\S+)', Path("fine/scenario.toml").read_text())[1])
    cli.run("hyades", *settings, f"run.dt={100 * dt} Myr", code=3)
    energy = diagnostics()["total_energy"]
    assert np.abs(energy / energy[0] - 1).max() < 1e-6
