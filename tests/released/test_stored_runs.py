"""Each folder here holds runs that one release wrote. They are never changed: every later release
must open and resume them, and run that release's scenarios."""

import json
import re
import shutil
import subprocess
from pathlib import Path

import numpy as np
import pytest
import tomli
from every_key import scenarios_with_every_key

import kickdrift

RUNS = sorted(path.parent for path in Path(__file__).parent.glob("*/*/scenario.toml"))
FROM_SCENARIOS = [path for path in RUNS if path.name != "whole"]  # That one was edited.
SURVEYS = sorted(Path(__file__).parent.glob("*/survey"))


def name_of(path):
    return f"{path.parent.name}-{path.name}"


@pytest.fixture(params=RUNS, ids=name_of)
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
    assert len(run) >= 1 and len(stars) == row.get("star_count", 24)
    assert 0.5 * stars.mass @ (stars.velocity**2).sum(axis=1) == pytest.approx(
        row["kinetic_energy"], rel=1e-13
    )
    assert len(kickdrift.find_binaries(stars).ids) == row["binary_count"]
    info = json.loads(command("info", folder / "snapshot_00000.hdf5", "--json"))
    names = ["kinetic_energy", "external_energy"]
    if not row.get("detached_count"):  # In a run those pull nothing, but `info` sums every pair.
        names += ["potential_energy", "half_mass_radius", "bound_mass"]
    for name in names:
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
        (folder / name).unlink(missing_ok=True)
    end = kickdrift.resume(folder, quiet=True)[-1]
    assert_ends_as_stored(end, folder)
    assert (folder / "diagnostics.csv").read_text().startswith("".join(rows.splitlines(True)[:2]))


@pytest.mark.parametrize("folder", FROM_SCENARIOS, indirect=True, ids=name_of)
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


def test_the_kinds_of_stars_are_found_in_a_snapshot_of_0_2(kickdrift_executable, monkeypatch):
    """At 500 Myr stars of 2.7 Msun leave the main sequence (Hurley, Pols & Tout 2000)."""
    monkeypatch.setenv("KICKDRIFT_EXECUTABLE", str(kickdrift_executable))
    stars = kickdrift.open_run(Path(__file__).parent / "0.2.0/nested")[0]
    assert stars.turn_off_mass == pytest.approx(2.7, abs=0.05)
    assert len(kickdrift.find_kinds(stars).blue_stragglers) == 0
    first = np.flatnonzero(stars.stellar_type == 1)[0]
    stars.mass[first] = 3
    assert kickdrift.find_kinds(stars).blue_stragglers.tolist() == [stars.ids[first]]


@pytest.mark.parametrize("stored", SURVEYS, ids=lambda path: path.parent.name)
def test_a_stored_survey_opens_and_grows(stored, tmp_path, kickdrift_executable, monkeypatch):
    monkeypatch.setenv("KICKDRIFT_EXECUTABLE", str(kickdrift_executable))
    folder = shutil.copytree(stored, tmp_path / "survey")
    first = kickdrift.open_survey(folder)[0][-1]
    runs = kickdrift.survey(stored / "survey.toml", folder, vary={"cluster.seed": [1, 2]})
    assert list(runs.status) == ["finished", "finished"]
    assert np.array_equal(runs[0][-1].position, first.position)


def keys_in(value, path=()):
    if isinstance(value, dict):
        return {key for name, each in value.items() for key in keys_in(each, (*path, name))}
    if isinstance(value, list) and isinstance(value[0], dict):
        return {key for each in value for key in keys_in(each, path)}
    return {".".join(path)}


def test_scenarios_with_every_key_run_and_so_do_those_that_their_runs_store(
    kickdrift_executable, tmp_path, monkeypatch
):
    monkeypatch.setenv("KICKDRIFT_EXECUTABLE", str(kickdrift_executable))
    used = set()
    for scenario in scenarios_with_every_key(tmp_path):
        kickdrift.run(scenario, tmp_path / "run", overwrite=True, quiet=True)
        stored = tmp_path / "run/scenario.toml"
        kickdrift.run(stored, tmp_path / "again", overwrite=True, quiet=True)
        used |= keys_in(scenario) | keys_in(tomli.loads(stored.read_text()))
    keys = (Path(__file__).parents[2] / "src/scenario/keys.hpp").read_text()
    assert set(re.findall(r'^ +"(\w+\.[\w.]+)",$', keys, re.M)) - used == set()
