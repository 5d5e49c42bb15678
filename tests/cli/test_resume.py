"""Stopping, resuming and branching."""

import re
import shutil
import signal
from pathlib import Path

import h5py
import numpy as np
import pytest
from command import (
    ENDLESS,
    assert_same_run,
    bits,
    contents,
    diagnostics,
    finish,
    last_stars,
    sets,
    snapshots,
    time_of,
    wait_for,
)

INTEGRATORS = [
    "leapfrog",
    "leapfrog-dkd",
    "yoshida4",
    "yoshida4-dkd",
    "yoshida6",
    "yoshida8",
    "forward4",
    "blanes-moan4",
    "euler",
    "symplectic-euler",
    "rk4",
    "nested",
]
CADENCE = "output={snapshot_every=0.1,diagnostics_every=0.025}"
SMALL = ["cluster.n=40", CADENCE, "run.end=0.4"]
IN_A_FIELD = [
    "field={kind='hernquist',mass=100,scale_radius=3}",
    "cluster.orbit={position=[20,0,1],velocity=[0,2,0]}",
]


def method(integrator):
    return [
        f"run.integrator={integrator}",
        f"gravity.softening={0 if integrator == 'nested' else 0.05}",
    ]


def resume_in_pieces(command, integrator, precision):
    settings = [
        *SMALL,
        *method(integrator),
        *IN_A_FIELD,
        f"gravity.precision={precision}",
        "run.dt=0.015",
        "run.max_energy_error=inf",
    ]
    command.run("plummer", *settings, "run.end=0.2", output="unbroken")
    command.run("plummer", *settings, "run.end=0.1", flags=["--threads=1"])
    command("resume", "out", *sets("run.end=0.2"), "--wall-limit=0s", code=75)
    assert "differ" not in command("resume", "out", "--threads=3").stderr
    assert_same_run("out", "unbroken")


@pytest.mark.parametrize("integrator", INTEGRATORS)
def test_every_integrator_resumes_bit_for_bit(cli, integrator):
    resume_in_pieces(cli, integrator, "auto")


@pytest.mark.parametrize(
    ("integrator", "precision"),
    [("leapfrog", "double"), ("forward4", "mixed"), ("nested", "single")],
)
def test_every_back_end_and_precision_resumes_bit_for_bit(each_backend, integrator, precision):
    resume_in_pieces(each_backend, integrator, precision)


@pytest.mark.parametrize("integrator", ["leapfrog", "nested"])
@pytest.mark.parametrize("end", [0.1, -0.1])
def test_a_run_that_is_stopped_after_every_step_ends_the_same(cli, integrator, end):
    settings = [
        *SMALL,
        *method(integrator),
        "cluster.binaries.fraction=0.2",
        "run.dt=0.01",
        f"run.end={end}",
        "run.max_energy_error=inf",
    ]
    cli.run("plummer", *settings, output="unbroken")
    cli.run("plummer", *settings, flags=["--wall-limit=0s"], code=75)
    stops = 1
    while (process := cli.start("resume", "out", "--wall-limit=0s", "-q")).wait() == 75:
        stops += 1
        assert stops < 1000
    finish(process, 0)
    assert stops >= 9
    assert_same_run("out", "unbroken")


def test_a_physical_run_is_extended_from_a_folder_that_has_moved(cli):
    cli("init", "king", "-o", "stars.hdf5", *sets("cluster.n=50"))
    settings = [
        'cluster={model="file",path="stars.hdf5"}',
        "output={snapshot_every='0.05 trh',diagnostics_every='0.5 nbody'}",
    ]
    cli.run("king", *settings, "run.end=0.2 trh", output="unbroken")
    cli.run("king", *settings, "run.end=0.1 trh")
    Path("stars.hdf5").unlink()
    Path("out").rename("moved")
    cli("resume", "moved", *sets("run.end=0.2 trh"))
    assert_same_run("moved", "unbroken")


def test_resuming_a_finished_run_does_nothing(cli):
    cli.run("plummer", *SMALL)
    before = contents()
    assert "finished" in cli("resume", "out").stderr
    assert contents() == before


@pytest.mark.parametrize("integrator", ["leapfrog", "nested"])
def test_a_new_cadence_changes_the_outputs_and_not_the_orbit(cli, integrator):
    cli.run("plummer", *SMALL, *method(integrator), output="unbroken")
    cli.run("plummer", *SMALL, *method(integrator), "run.end=0.13")
    cli("resume", "out", *sets("run.end=0.4", "output.snapshot_every=0.15"))
    assert [time_of(path) for path in snapshots()] == [0, 0.1, 0.13, 0.15, 0.3, 0.4]
    assert bits(snapshots()[-1]) == bits(snapshots("unbroken")[-1])
    assert (np.diff(diagnostics()["time_nbody"]) > 0).all()


def test_a_run_that_stopped_for_accuracy_before_its_first_output_resumes(cli):
    cli.run("plummer", *SMALL, output="unbroken")
    cli.run("plummer", *SMALL, "run.max_energy_error=1e-15", code=3)
    cli("resume", "out", code=3)
    cli("resume", "out", *sets("run.max_energy_error=0.01"))
    assert_same_run("out", "unbroken")


@pytest.mark.parametrize(
    "change",
    ["run.dt=0.001", "cluster.n=41", "gravity.precision=mixed", "run.end=0.2", "run.end=-1"],
)
def test_a_change_that_resume_cannot_honour_is_refused(cli, change):
    cli.run("plummer", *SMALL)
    before = contents()
    message = cli.error("resume", "out", *sets(change))
    assert change.partition("=")[0] in message and "--from" in message
    assert contents() == before


def test_an_edit_of_the_stored_scenario_counts_as_a_change(cli):
    cli.run("plummer", *SMALL)
    scenario = Path("out/scenario.toml")
    scenario.write_text(scenario.read_text().replace("end = 0.4", "end = 0.5"))
    cli("resume", "out")
    assert time_of(snapshots()[-1]) == 0.5
    scenario.write_text(scenario.read_text().replace("softening = 0.01", "softening = 0.02"))
    assert "gravity.softening" in cli.error("resume", "out")


def test_an_unknown_restart_layout_is_refused(cli):
    cli.run("plummer", *SMALL)
    with h5py.File("out/checkpoint.hdf5", "r+") as file:
        file["Restart"].attrs.modify("LayoutVersion", 99)
    assert "version 99" in cli.error("resume", "out", *sets("run.end=1"))


def test_another_back_end_resumes_and_says_that_the_bits_will_differ(cli, variant):
    on_standin = type(cli)([variant("standin", "the CUDA Toolkit")], ["--backend=cuda"])
    cli.run("plummer", *SMALL, "run.end=0.1", output="unbroken")
    cli.run("plummer", *SMALL, "run.end=0.05")
    assert "bits will differ" in on_standin("resume", "out", *sets("run.end=0.1")).stderr
    assert np.abs(last_stars()["Coordinates"] - last_stars("unbroken")["Coordinates"]).max() < 1e-13


@pytest.mark.parametrize("integrator", ["leapfrog", "nested"])
@pytest.mark.parametrize("name", ["2", "snapshot_00002.hdf5", "out/snapshot_00002.hdf5"])
def test_a_branch_goes_on_bit_for_bit_and_leaves_its_source_alone(cli, integrator, name):
    cli.run("plummer", *SMALL, *method(integrator))
    before = contents()
    cli("resume", "out", "--from", name, "-o", "branch")
    assert contents() == before
    assert contents("branch")["diagnostics.csv"] == before["diagnostics.csv"]
    assert [bits(path) for path in snapshots("branch")] == [bits(path) for path in snapshots()[2:]]


def test_a_branch_from_a_lone_snapshot_does_not_repeat_the_run_before_it(cli):
    cli.run("plummer", *SMALL, *method("nested"))
    shutil.copy(snapshots()[2], "lone.hdf5")
    said = cli("resume", "lone.hdf5", "-o", "branch", *sets("run.end=0.3")).stderr
    said += cli("resume", "branch", *sets("run.end=0.4")).stderr
    assert "repeated" not in said and "warning" not in said
    assert diagnostics("branch")["time_nbody"] == pytest.approx(np.arange(9, 17) * 0.025)
    assert np.array_equal(last_stars("branch")["Velocities"], last_stars()["Velocities"])
    assert "at the end of its run" in cli.error("resume", snapshots()[-1], "-o", "none")
    assert not Path("none").exists()


def test_a_branch_may_change_the_physics_or_turn_time_round(cli):
    cli.run("plummer", *SMALL, *method("nested"), *IN_A_FIELD)
    cli("resume", "out", "--from=2", "-o", "soft", *sets("gravity.softening=0.05", "run.dt=0.01"))
    assert 'integrator = "leapfrog"' in Path("soft/scenario.toml").read_text()
    assert bits(snapshots("soft")[0])["Velocities"] == bits(snapshots()[2])["Velocities"]
    assert [time_of(path) for path in snapshots("soft")] == [0.2, 0.3, 0.4]
    cli("resume", "soft", "--from=2", "-o", "back", *sets("run.end=0.2"))
    with h5py.File(snapshots()[2]) as file:
        assert (
            np.abs(last_stars("back")["Coordinates"] - file["PartType4/Coordinates"]).max() < 1e-13
        )


@pytest.mark.parametrize("integrator", ["leapfrog", "nested"])
@pytest.mark.parametrize("name", ["SIGTERM", "SIGINT", "SIGUSR1", "SIGHUP"])
def test_a_signal_stops_a_long_output_interval_with_a_checkpoint(cli, integrator, name):
    signal.signal(signal.SIGHUP, signal.SIG_DFL)  # The tests may run under nohup.
    process = cli.start("run", "plummer", "-o", "out", *sets(*ENDLESS, *method(integrator)))
    wait_for("out/checkpoint.hdf5", process)
    process.send_signal(getattr(signal, name))
    stderr = finish(process, 75).stderr
    assert name in stderr and "kickdrift resume out" in stderr
    assert steps_in("out/checkpoint.hdf5") > steps_in("out/checkpoint_previous.hdf5") == 0


def steps_in(checkpoint):
    with h5py.File(checkpoint) as file:
        return file["Restart/Ledger"].attrs["StepsTaken"]


def test_checkpoints_come_by_the_clock_and_a_lock_dies_with_its_process(cli):
    process = cli.start("run", "plummer", "-o", "out", *sets(*ENDLESS), "--checkpoint-every=0.05s")
    try:
        wait_for("out/checkpoint_previous.hdf5", process)
        for second in (["resume", "out"], ["run", "kepler", "-o", "out", "--overwrite"]):
            assert "another kickdrift process" in cli.error(*second)
    finally:
        process.kill()
        process.communicate()
    assert "resuming at t = 0\n" not in cli("resume", "out", "--wall-limit=0s", code=75).stderr


def test_what_is_no_run_cannot_be_resumed(cli):
    assert "not the folder of a run" in cli.error("resume", "nowhere")
    assert not Path("nowhere").exists()
    cli("init", "kepler", "-o", "out/snapshot_00000.hdf5")
    assert "no restart state" in cli.error("resume", "out")
    shutil.copy("out/snapshot_00000.hdf5", "start.hdf5")
    assert "no restart state" in cli.error("resume", "out", "--from=start.hdf5", "-o", "new")
    assert not Path("new").exists()


def stop_midway(cli, *arguments, stops):
    """Each stop comes after one step, or one output."""
    cli(*arguments, "--wall-limit=0s", code=75)
    for _ in range(stops - 1):
        cli("resume", "out", "--wall-limit=0s", code=75)


SPARSE = [
    "cluster.n=40",
    "run={end=1,dt=0.03125,tolerance=1e-3}",
    "output={snapshot_every=1,diagnostics_every=1}",
]


def test_a_cadence_that_changes_at_each_stop_leaves_the_stars_of_the_unbroken_run(cli):
    cli.run("core-collapse", *SPARSE, output="unbroken")
    stop_midway(cli, "run", "core-collapse", "-o", "out", *sets(*SPARSE), stops=14)
    stop_midway(cli, "resume", "out", *sets("output.diagnostics_every=0.01"), stops=5)
    cli("resume", "out", *sets("output.diagnostics_every=1"))
    assert bits(snapshots()[-1]) == bits(snapshots("unbroken")[-1])
    assert (np.diff(diagnostics()["time_nbody"]) > 0).all()


def test_a_checkpoint_shows_the_stop_and_an_end_before_it_is_reached_or_refused(cli):
    stop_midway(cli, "run", "core-collapse", "-o", "out", *sets(*SPARSE), stops=24)
    stop = time_of("out/checkpoint.hdf5")
    assert stop > 0.2
    cli.run("core-collapse", *SPARSE, f"run.end={stop}", output="to-stop")
    assert (
        bits("out/checkpoint.hdf5")["Coordinates"] == bits(snapshots("to-stop")[-1])["Coordinates"]
    )

    before = contents()
    assert "--from" in cli.error("resume", "out", *sets("run.end=0.05"))
    assert contents() == before
    cli("resume", "out", *sets(f"run.end={stop - 0.01}"))
    cli.run("core-collapse", *SPARSE, f"run.end={stop - 0.01}", output="earlier")
    assert bits(snapshots()[-1]) == bits(snapshots("earlier")[-1])


def stored(folder, key):
    return re.search(rf"^{key} = (.*)", Path(folder, "scenario.toml").read_text(), re.M)[1]


def test_a_branch_makes_the_automatic_choices_again_and_keeps_the_users(cli):
    cli.run("core-collapse", "cluster.n=200", "run.end=0.25", "output=default")
    cli("resume", "out", "--from=4", "-o", "tight", *sets("run.tolerance=1e-11"))
    assert (stored("out", "precision"), stored("tight", "precision")) == ('"single"', '"double"')
    assert np.abs(diagnostics("tight")["energy_error"]).max() < 5e-11

    cli("resume", "out", "--from=9", "-o", "own", *sets("run.dt=0.001"))
    cli("resume", "own", "--from=0", "-o", "loose", *sets("run.tolerance=1e-4"))
    assert stored("loose", "dt") == "0.001"


def test_a_branch_keeps_the_energy_scale_that_tails_would_inflate(cli):
    tidal = ["field={kind='point_mass',mass=1e4}", "cluster.orbit={position=[50,0,0]}"]
    circle = f"cluster.orbit.velocity=[0,{200**0.5},0]"
    cli.run("core-collapse", "cluster.n=32", *tidal, circle, "run.end=30", "output=default")
    done = cli("resume", "out", "--from=9", "-o", "branch", *sets("run.tolerance=1e-5"))
    assert diagnostics("branch")["virial_ratio"][0] > 5 and "units right" not in done.stderr
    with h5py.File(snapshots()[0]) as parent, h5py.File(snapshots("branch")[-1]) as branch:
        assert branch["Run"].attrs["EnergyScale"] == parent["Run"].attrs["EnergyScale"]


def test_a_long_extension_says_that_the_cadence_stays(cli):
    cli.run("plummer", "cluster.n=8", "run.end=0.05", "output=default")
    assert "snapshots are still" not in cli("resume", "out", *sets("run.end=0.06")).stderr
    assert "every 0.005, which makes 38 more" in cli("resume", "out", *sets("run.end=0.25")).stderr
