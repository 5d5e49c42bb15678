import os
import signal
import subprocess
import sys
from pathlib import Path

import astropy.units as u
import numpy as np
import pytest

import kickdrift

pytestmark = pytest.mark.usefixtures("with_executable")

PAIR = np.array([[0.5, -0.5, 0, 0, 0, -0.5, 0], [0.5, 0.5, 0, 0, 0, 0.5, 0]])
SMALL = {"cluster.n": 64, "run.end": 0.25}


def pair_scenario(**run):
    return {"cluster": {"model": "stars", "stars": PAIR}, "run": {"integrator": "yoshida8", **run}}


def test_a_dict_is_run_and_a_star_is_tracked_round_its_circle(tmp_path):
    run = kickdrift.run(pair_scenario(dt=np.float64(0.01), end=np.int64(5)), output=tmp_path / "a")
    track = run.track(1)
    assert track.time.tolist() == (np.arange(11) / 2).tolist()
    circle = 0.5 * np.array([np.cos(track.time), np.sin(track.time), 0 * track.time]).T
    np.testing.assert_allclose(track.position, circle, atol=1e-11)


def test_a_name_and_the_file_that_it_leaves_give_the_same_run(tmp_path, capsys):
    named = kickdrift.run("plummer", tmp_path / "-é 1", settings=SMALL, threads=1, backend="cpu")
    assert "leapfrog" in capsys.readouterr().err
    again = kickdrift.run(named.path / "scenario.toml", tmp_path / "again", quiet=True)
    assert capsys.readouterr() == ("", "")
    assert len(named[-1]) == 64
    np.testing.assert_array_equal(again[-1].position, named[-1].position)


def test_written_stars_start_a_run_exactly_as_they_are(tmp_path, monkeypatch, plummer_arrays):
    monkeypatch.chdir(tmp_path)
    name = 'a "b" \\ é.hdf5'
    options = {"ids": np.arange(40)[::-1] * 3, "component": ["a", "$é"] * 20, "time": 2.5}
    kickdrift.write_snapshot(name, *plummer_arrays(40), units="Msun,pc,km/s", **options)
    scenario = {
        "cluster": {"model": "file", "path": Path(name)},
        "gravity": {"softening": 0.1 * u.pc},
        "run": {"end": 3e6 * u.yr, "dt": None},
    }
    run, given = kickdrift.run(scenario, "run"), kickdrift.load(name)
    for attribute in ("ids", "mass", "position", "velocity", "component", "time"):
        np.testing.assert_array_equal(getattr(run[0], attribute), getattr(given, attribute))
    assert (run[-1].time, run[-1].softening) == pytest.approx((3, 0.1))


def test_the_commands_errors_become_exceptions(tmp_path):
    with pytest.raises(kickdrift.InputError, match=r"cluster\.n"):
        kickdrift.run("plummer", tmp_path / "a", settings={"cluster.n": 0})
    with pytest.raises(TypeError, match="treads"):
        kickdrift.run("plummer", tmp_path / "a", treads=1)
    with pytest.raises(kickdrift.InputError, match="cannot hold"):
        kickdrift.run({"run": {"end": {1}}}, tmp_path / "a")
    with pytest.raises(kickdrift.AccuracyError, match="energy"):
        kickdrift.run(pair_scenario(integrator="euler", dt=0.1, end=10), tmp_path / "b")
    with pytest.raises(kickdrift.StoppedEarly, match="resume"):
        kickdrift.run(pair_scenario(dt=0.01, end=1e8), tmp_path / "c", wall_limit="0.2s")


def test_results_are_kept_unless_overwritten_and_can_be_extended(tmp_path):
    folder = tmp_path / "run"
    kickdrift.run("plummer", folder, settings=SMALL)
    with pytest.raises(kickdrift.InputError, match="overwrite"):
        kickdrift.run("plummer", folder, settings=SMALL)
    run = kickdrift.resume(folder, settings={"run.end": 0.5})
    assert run[-1].time == 0.5
    kickdrift.run("plummer", folder, settings=SMALL, overwrite=True)
    assert run[-1].time == 0.25


@pytest.mark.parametrize("send", [os.kill, os.killpg], ids=["to Python alone", "from a terminal"])
def test_an_interrupt_leaves_a_checkpoint_and_no_process(tmp_path, send):
    script = (
        "import kickdrift, signal; signal.signal(signal.SIGINT, signal.default_int_handler); "
        "kickdrift.run('plummer', 'run', settings={'cluster.n': 64, 'run.end': 1e7})"
    )
    with subprocess.Popen(
        [sys.executable, "-c", script],
        cwd=tmp_path,
        env={**os.environ, "PYTHONPATH": str(Path(kickdrift.__file__).parents[1])},
        stderr=subprocess.PIPE,
        text=True,
        start_new_session=True,
    ) as python:
        next(line for line in python.stderr if "%" in line)  # The first report of progress.
        send(python.pid, signal.SIGINT)
        assert "KeyboardInterrupt" in python.stderr.read()
    with pytest.raises(ProcessLookupError):
        os.killpg(python.pid, 0)
    assert kickdrift.load(tmp_path / "run/checkpoint.hdf5").time > 0


def test_a_missing_executable_is_named(tmp_path, monkeypatch):
    monkeypatch.setenv("KICKDRIFT_EXECUTABLE", str(tmp_path / "nothing"))
    with pytest.raises(kickdrift.MachineError, match="nothing was not found"):
        kickdrift.run("plummer", tmp_path / "run")


def test_the_package_and_the_executable_have_one_version(kickdrift_executable):
    """The wheel takes the package's; scripts/test-install checks that."""
    printed = subprocess.check_output([kickdrift_executable, "--version"], text=True)
    assert kickdrift.__version__ in printed.split()


def test_a_tilde_is_the_home_folder(tmp_path, monkeypatch, plummer_arrays):
    (tmp_path / "home").mkdir()
    monkeypatch.setenv("HOME", str(tmp_path / "home"))
    monkeypatch.chdir(tmp_path)
    kickdrift.write_snapshot("~/a.hdf5", *plummer_arrays(3), units="nbody")
    scenario = {"cluster": {"model": "file", "path": "~/a.hdf5"}, "run": {"end": 0.1}}
    assert kickdrift.run(scenario, "~/r").path == tmp_path / "home/r"
    kickdrift.run("~/r/scenario.toml", "~/s", settings={"cluster.path": "~/a.hdf5"})
    assert kickdrift.resume("~/r", settings={"run.end": 0.2})[-1].time == 0.2
    assert len(kickdrift.load("~/r/checkpoint.hdf5")) == len(kickdrift.open_run("~/s")[0]) == 3
    assert [path.name for path in tmp_path.iterdir()] == ["home"]


@pytest.mark.parametrize("start", [4, -7, Path("snapshot_00004.hdf5")])
def test_a_branch_starts_from_its_snapshot_and_leaves_the_run_alone(tmp_path, start):
    run = kickdrift.run("plummer", tmp_path / "run", settings=SMALL)
    before = {path: path.read_bytes() for path in run.path.iterdir()}
    changes = {"gravity.softening": 0.2, "run.end": 0.5}
    branch = kickdrift.resume(run.path, from_=start, output=tmp_path / "b", settings=changes)
    np.testing.assert_array_equal(branch[0].position, run[4].position)
    assert (branch.path.name, branch[-1].time, branch[-1].softening) == ("b", 0.5, 0.2)
    assert {path: path.read_bytes() for path in run.path.iterdir()} == before
    with pytest.raises(kickdrift.InputError, match="needs both"):
        kickdrift.resume(run.path, from_=start)
