"""Each folder here holds runs that one release wrote. They are never changed: every later release
must open and resume them, and answer the same commands and calls with at least the same names."""

import functools
import inspect
import json
import shutil
import subprocess
from pathlib import Path

import numpy as np
import pytest
from every_key import scenarios_with_every_key

import kickdrift
import kickdrift.plot

RELEASES = sorted(path.parent for path in Path(__file__).parent.glob("*/interface.json"))
RUNS = sorted(path.parent for path in Path(__file__).parent.glob("*/*/scenario.toml"))
SURVEYS = sorted(Path(__file__).parent.glob("*/survey"))


@pytest.fixture(params=RUNS, ids=lambda path: f"{path.parent.name}-{path.name}")
def folder(request, tmp_path, kickdrift_executable, monkeypatch):
    monkeypatch.setenv("KICKDRIFT_EXECUTABLE", str(kickdrift_executable))
    monkeypatch.chdir(tmp_path)
    return shutil.copytree(request.param, tmp_path / "stored")


@pytest.fixture
def command(kickdrift_executable):
    return lambda *words: subprocess.check_output([kickdrift_executable, *words], text=True)


def test_a_stored_run_opens_whole(folder, command):
    run = kickdrift.open_run(folder)
    row = {name: column[0] for name, column in run.diagnostics.items()}
    stars = run[0]
    assert len(run) >= 1 and len(stars) == 24
    assert 0.5 * stars.mass @ (stars.velocity**2).sum(axis=1) == pytest.approx(
        row["kinetic_energy"], rel=1e-13
    )
    assert len(kickdrift.find_binaries(stars).ids) == row["binary_count"]
    info = json.loads(command("info", folder / "snapshot_00000.hdf5", "--json"))
    for name in ["potential_energy", "external_energy", "half_mass_radius", "bound_mass"]:
        assert info[name] == pytest.approx(row[name], rel=1e-12)


def assert_ends_as_stored(stars, folder):
    """The phase of an averaged binary is approximate, so its centre is held to the bound.

    In 0.2.0's `nested` run five stars meet closely, and their stored ends are not converged.
    """
    miss = stars.position - np.loadtxt(folder / "end_positions.txt")
    pairs = kickdrift.find_binaries(stars)
    for rows, a in zip(pairs.rows, pairs.semi_major_axis, strict=True):
        assert np.linalg.norm(miss[rows[1]] - miss[rows[0]]) < max(1e-5, a / 2)
        miss[rows] = np.average(miss[rows], axis=0, weights=stars.mass[rows])
    assert np.percentile(np.abs(miss).max(axis=1), 75) < 1e-5
    assert np.abs(miss).max() < 3e-4


@pytest.mark.parametrize("lost", [[], ["checkpoint.hdf5", "checkpoint_previous.hdf5"]])
def test_a_stored_run_resumes_to_where_its_release_took_it(folder, lost):
    rows = (folder / "diagnostics.csv").read_text()
    for name in lost:
        (folder / name).unlink()
    end = kickdrift.resume(folder, quiet=True)[-1]
    assert_ends_as_stored(end, folder)
    assert (folder / "diagnostics.csv").read_text().startswith("".join(rows.splitlines(True)[:2]))


def test_a_stored_scenario_gives_the_same_stars_and_columns(folder):
    stored, again = (
        kickdrift.open_run(folder),
        kickdrift.run(folder / "scenario.toml", "again", quiet=True),
    )
    if stored[0].stellar_type is not None and stored[0].core_mass is None:
        # Its stars were aged by tracks, and are now aged by COSMIC.
        assert np.array_equal(again[0].stellar_type, stored[0].stellar_type)
        assert again[0].mass == pytest.approx(stored[0].mass, rel=0.01)
        assert np.abs(again[0].position - stored[0].position).max() < 2e-3
    else:
        assert np.abs(again[0].position - stored[0].position).max() < 1e-12
        assert_ends_as_stored(again[-1], folder)
    assert set(stored.diagnostics) <= set(again.diagnostics)
    assert set(stored.events) <= set(again.events)


@pytest.mark.parametrize("stored", SURVEYS, ids=lambda path: path.parent.name)
def test_a_stored_survey_opens_and_grows(stored, tmp_path, kickdrift_executable, monkeypatch):
    monkeypatch.setenv("KICKDRIFT_EXECUTABLE", str(kickdrift_executable))
    folder = shutil.copytree(stored, tmp_path / "survey")
    first = kickdrift.open_survey(folder)[0][-1]
    runs = kickdrift.survey(stored / "survey.toml", folder, vary={"cluster.seed": [1, 2]})
    assert list(runs.status) == ["finished", "finished"]
    assert np.array_equal(runs[0][-1].position, first.position)


@pytest.mark.parametrize("release", RELEASES, ids=lambda path: path.name)
def test_every_released_name_is_still_there(release, command):
    released = json.loads((release / "interface.json").read_text())
    for name, flags in released["flags"].items():
        assert all(flag in command(name, "--help") for flag in flags), name
    for name in released["scenarios"]:
        assert "[cluster]" in command("scenarios", name)
    assert set(released["info"]) <= set(json.loads(command("info", release / "nested", "--json")))
    for name, parameters in released["python"].items():
        found = functools.reduce(getattr, name.split("."), kickdrift)
        if parameters:
            assert list(inspect.signature(found).parameters)[: len(parameters)] == parameters


def keys_in(value, path=()):
    if isinstance(value, dict):
        return {key for name, each in value.items() for key in keys_in(each, (*path, name))}
    if isinstance(value, list) and isinstance(value[0], dict):
        return {key for each in value for key in keys_in(each, path)}
    return {".".join(path)}


def test_every_released_key_is_still_used(kickdrift_executable, tmp_path, monkeypatch):
    """A run writes some keys itself, so its stored scenario is run too."""
    tomllib = pytest.importorskip("tomllib")  # From Python 3.11 on.
    monkeypatch.setenv("KICKDRIFT_EXECUTABLE", str(kickdrift_executable))
    used = set()
    for scenario in scenarios_with_every_key(tmp_path):
        kickdrift.run(scenario, tmp_path / "run", overwrite=True, quiet=True)
        stored = tmp_path / "run/scenario.toml"
        kickdrift.run(stored, tmp_path / "again", overwrite=True, quiet=True)
        used |= keys_in(scenario) | keys_in(tomllib.loads(stored.read_text()))
    for release in RELEASES:
        assert set(json.loads((release / "interface.json").read_text())["keys"]) - used == set()
